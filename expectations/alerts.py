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
}

_NEW_SETTINGS = "Settings are frozen within an audit, so do that under a new model name or --audit."
_ADVICE = {
    "truncated": f"Raise max_tokens, or lower the model's reasoning effort. {_NEW_SETTINGS}",
    "prompt_truncated": "Give the server a larger context window, then start a new --audit.",
    "paused": "The provider paused a long web search. Raise max_attempts to ask again.",
    "refused": "Read the refusals in fct_attempts, and the bounds on what they could hide.",
    "context_overflow": (
        "The missing calls are those with the longest prompts, so they are not missing at random. "
        "Use a model with a larger context window, or a design with shorter prompts."
    ),
}
_DEFAULT_ADVICE = {
    "invalid": (
        "Raise max_attempts and run again, which asks only the invalid calls anew. Or set "
        "structured = true, under a new model name or --audit."
    ),
    "failed": "Read the messages in fct_attempts. Running again asks what can be asked again.",
}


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
            advice=f"After that, `citeaudit run --audit {audit_id}` resumes where it stopped.",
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
            return _by_reason(db, check, "invalid", "answers are invalid")
        case "failure_rate":
            return _by_reason(db, check, "failed", "calls got no answer")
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


def _by_reason(
    db: DuckDBPyConnection, check: Check, status: str, what: str
) -> tuple[str, str, tuple[str, ...]]:
    reasons = db.execute(
        """
        select reason, count(distinct call_id) as calls, min(call_id), arg_min(answer_text, call_id)
        from marts.fct_calls as calls inner join marts.fct_attempts using (audit_id, call_id)
        where calls.model_name = ? and stage = ? and status = ?
            and reason = coalesce(invalid_reason, failure_reason)
        group by reason order by calls desc, reason
        """,
        [check.model_name, check.stage, status],
    ).fetchall()
    counts = ", ".join(f"{calls} {reason}" for reason, calls, _, _ in reasons)
    commonest, _, call_id, text = reasons[0]
    message = (
        f"{check.model_name}: {check.observed:.1%} of its {check.stage} {what} ({counts}). "
        f"For example, call {call_id}: {one_line(text or '')[:160]!r}."
    )
    advice = _ADVICE.get(commonest, _DEFAULT_ADVICE[status])
    return message, advice, tuple(example for _, _, example, _ in reasons)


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
