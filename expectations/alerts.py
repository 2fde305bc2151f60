"""Turns failed checks and stops into alerts that say what happened and what to do."""

import re
from collections.abc import Iterable, Iterator

from duckdb import DuckDBPyConnection

from citeaudit.core.alerts import Alert
from citeaudit.core.user_text import one_line
from citeaudit.expectations.suites import Check
from citeaudit.warehouse.audits import Stop
from citeaudit.warehouse.tables import Columns

COLUMNS: Columns = {
    "alert_id": "varchar",
    "kind": "varchar",
    "model_name": "varchar",
    "subject": "varchar",
    "message": "varchar",
    "advice": "varchar",
    "example_call_ids": "varchar[]",
    "severity": "varchar",
}

_NEW_SETTINGS = "Settings are frozen within an audit, so do that under a new model name or --audit."
_ADVICE = {
    "truncated": f"Raise max_tokens, or lower the model's reasoning effort. {_NEW_SETTINGS}",
    "prompt_truncated": "Give the server a larger context window, then start a new --audit.",
    "paused": "The provider paused a long web search. Raise max_attempts to ask again.",
    **dict.fromkeys(
        ["refused", "refused_in_words"],
        "A refusal may depend on what the prompt shows, so report it as a result. The report says "
        "beside a finding if the missing answers could overturn it. Asking again would only hide "
        "the refusals.",
    ),
    "context_overflow": (
        "The missing calls are those with the longest prompts, so they are not missing at random. "
        "Use a model with a larger context window, or a design with shorter prompts."
    ),
}
_ATTEMPTS = """
    from marts.fct_attempts inner join marts.fct_calls as calls using (audit_id, call_id)
    where calls.model_name = $1 and stage = $2
"""
_FIRST_INVALID = f"""{_ATTEMPTS} and outcome != 'failed'
    qualify attempt_number = min(attempt_number) over (partition by call_id) and outcome = 'invalid'
"""
_LAST_FAILURES = f"{_ATTEMPTS} and status = 'failed' and attempt_number = attempts"
Counted = list[tuple[str, int, str]]  # a value, how many calls have it, and one of them
_SHOWN = 3  # of the commonest answers


def alerts(
    db: DuckDBPyConnection, audit_id: str, checks: Iterable[Check], stops: Iterable[Stop]
) -> Iterator[Alert]:
    stopped = {}
    for stop in stops:
        stopped[stop.model_name, stop.reason] = Alert(
            audit_id=audit_id,
            kind="stopped",
            model_name=stop.model_name or "all",
            subject=stop.reason,
            message=stop.message,
            advice=f"After that, the schedule or `citeaudit run --audit {audit_id}` resumes it.",
        )
    yield from stopped.values()
    for check in checks:
        if not check.passed and check.severity == "alert":
            message, advice, examples = _explain(db, check)
            yield Alert(
                audit_id=audit_id,
                kind=check.check_name,
                model_name=check.model_name,
                subject=check.stage,
                message=message,
                # Next month, a plain `run` would buy a new audit.
                advice=re.sub(
                    r"(?i)\b(run(?:ning)? again)", rf"\1 with --audit {audit_id}", advice
                ),
                example_call_ids=examples,
            )


def _explain(db: DuckDBPyConnection, check: Check) -> tuple[str, str, tuple[str, ...]]:
    match check.check_name:
        case "invalid_rate":
            return _invalid_answers(db, check)
        case "failure_rate":
            return _failures(db, check)
        case "one_model_version":
            return _by_version(db, check)
        case "whole_prompts":
            message = (
                f"{check.model_name}: the server counted the same number of tokens for "
                f"{check.observed:.0%} of its {check.stage} prompts, whose lengths differ. "
                "It seems to have cut them short."
            )
            return message, check.advice, ()
    message = f"This does not hold (observed {check.observed:.4g}): {check.description}"
    return message, check.advice, ()


def _invalid_answers(db: DuckDBPyConnection, check: Check) -> tuple[str, str, tuple[str, ...]]:
    reasons, examples, call_ids = _summary(db, check, _FIRST_INVALID)
    refusals = _counted(db, check, _FIRST_INVALID, "if(reason like 'refused%', arm, null)")
    by_arm = f" Refusals by arm: {_listed(refusals)}." if refusals else ""
    message = (
        f"{check.model_name}: {check.observed:.1%} of its first {check.stage} answers are invalid "
        f"({_listed(reasons)}).{by_arm} The commonest: {examples}."
    )
    ((still, cost_usd),) = db.execute(
        "select count_if(status = 'invalid'), sum(cost_usd) / sum(attempts) from marts.fct_calls "
        "where model_name = $1 and stage = $2",
        [check.model_name, check.stage],
    ).fetchall()
    cost = f", for about ${still * cost_usd:,.2f} a round" if cost_usd else ""
    again = (
        f"Raise its max_attempts and run again, which asks anew the {still:,} calls with no valid "
        f"answer{cost}; this alert then stays until you acknowledge it. "
    )
    advice = (
        f"{again * bool(still)}For better first answers, set structured = true. {_NEW_SETTINGS}"
    )
    return message, _ADVICE.get(reasons[0][0], advice), call_ids


def _failures(db: DuckDBPyConnection, check: Check) -> tuple[str, str, tuple[str, ...]]:
    reasons, examples, call_ids = _summary(db, check, _LAST_FAILURES)
    message = (
        f"{check.model_name}: {check.observed:.1%} of its {check.stage} calls got no answer "
        f"({_listed(reasons)}). The commonest: {examples}."
    )
    return (
        message,
        _ADVICE.get(reasons[0][0], "Running again asks what can be asked again."),
        call_ids,
    )


def _summary(
    db: DuckDBPyConnection, check: Check, attempts: str
) -> tuple[Counted, str, tuple[str, ...]]:
    """The reasons, and the commonest texts with a call of each."""
    texts = _counted(db, check, attempts, "left(coalesce(answer_text, ''), 160)")[:_SHOWN]
    examples = "; ".join(
        f"{one_line(text)!r} ({n:,}, as in call {call_id})" for text, n, call_id in texts
    )
    return (
        _counted(db, check, attempts, "reason"),
        examples,
        tuple(call_id for *_, call_id in texts),
    )


def _counted(db: DuckDBPyConnection, check: Check, attempts: str, key: str) -> Counted:
    query = f"""
        select key, count(*) as n, min(call_id) from (select {key} as key, call_id {attempts})
        where key is not null group by key order by n desc, key
    """
    return db.execute(query, [check.model_name, check.stage]).fetchall()


def _listed(counted: Counted) -> str:
    return ", ".join(f"{count:,} {key}" for key, count, _ in counted)


def _by_version(db: DuckDBPyConnection, check: Check) -> tuple[str, str, tuple[str, ...]]:
    versions = db.execute(
        """
        select model_version, count(*), min(call_id) from marts.fct_attempts
        where model_name = ? and outcome != 'failed' and model_version is not null
        group by model_version order by min(started_at)
        """,
        [check.model_name],
    ).fetchall()
    named = ", ".join(f"{version!r} ({answers} answers)" for version, answers, _ in versions)
    return (
        f"{check.model_name}: the provider served more than one version in this audit: {named}.",
        "Its estimates mix these versions. Name a dated version in `model`, in a new audit.",
        tuple(example for _, _, example in versions),
    )
