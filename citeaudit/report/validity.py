"""What every kind of audit measures of a model: whether it answers validly, and at what cost."""

import math
from functools import partial
from statistics import NormalDist

from citeaudit.models.drift.changes import INVALID
from citeaudit.models.results import ALPHA
from citeaudit.report.audit import PublishedAudit, Row, changed
from citeaudit.report.evidence import Case, Evidence, Side, sampled
from citeaudit.report.measures import COST, VALID, Measure, Watched
from citeaudit.report.wording import amount, counted, label

_CALLS = """
    select audit_id, model_name, models.is_simulated, models.cost_usd,
        count(*) filter (status != 'pending') as asked,
        count(*) filter (status = 'failed') as unanswered,
        count(is_first_answer_valid) as answered,
        count(*) filter (is_first_answer_valid) as valid
    from dim_models as models left join fct_calls using (audit_id, model_name)
    where role = 'audited' and audit_id in (select unnest($audits))
    group by all
"""
_INVALID = """
    select attempt_id as case_id, replace(reason, '_', ' ') as outcome, call_id, answer_text
    from fct_attempts
    where audit_id = $audit and model_name = $model and fct_attempts.outcome = 'invalid'
"""
_UNTESTED = dict.fromkeys(
    ("ci_low", "ci_high", "null_value", "margin", "p_value", "verdict", "withheld_reason", "note")
) | dict.fromkeys(("is_headline", "is_declared", "is_observational"), False)


def validity_measures(audit: PublishedAudit, audit_ids: list[str]) -> list[Measure]:
    """These count calls and are no estimates, so they bring the rows of earlier audits along."""
    counts = [
        changed(row, **_UNTESTED, term=None, outcome=None, ci_level=1 - ALPHA)
        for row in audit.rows(_CALLS, audits=audit_ids)
    ]
    valid = Measure(
        VALID,
        "valid_first_answers",
        "Valid at the first try",
        "The share of its first answers that kept to the format, with Wilson's interval. It is "
        "counted in `fct_calls`. A call with no answer, as in an outage, does not count.",
        [_valid_share(row) for row in counts],
        lambda row: f"gave a valid first answer to {amount(row)} of its prompts",
        evidence=partial(_invalid_answers, audit),
        watched=Watched(INVALID),
    )
    unknown = "no price"
    cost = Measure(
        COST,
        "cost",
        "Cost of its calls",
        "What its calls cost by tokens and prices, from `dim_models`. The bill may differ.",
        [
            changed(row, estimate=row.cost_usd, unit="usd", not_estimable_reason=unknown)
            for row in counts
        ],
        lambda row: f"cost {amount(row)}",
    )
    return [valid, cost]


def _valid_share(row: Row) -> Row:
    if not (n := row.answered):
        return changed(row, estimate=None, unit="share", not_estimable_reason="no answer came")
    share, z = row.valid / n, NormalDist().inv_cdf(1 - ALPHA / 2)
    middle = (row.valid + z**2 / 2) / (n + z**2)
    half = z * math.sqrt(n * share * (1 - share) + z**2 / 4) / (n + z**2)
    return changed(
        row,
        estimate=share,
        unit="share",
        ci_low=max(min(middle - half, share), 0),
        ci_high=min(max(middle + half, share), 1),
        not_estimable_reason=None,
        note=f"{counted(row.unanswered, 'more call')} got no answer" if row.unanswered else None,
    )


def _invalid_answers(audit: PublishedAudit, row: Row) -> Evidence | None:
    def case(attempt: Row) -> Case:
        text = attempt.answer_text or "(The answer has no text.)"
        side = Side("The answer", quote=text, call_id=attempt.call_id)
        return Case(f"Invalid: {label(attempt.outcome).lower()}", [side])

    return sampled(audit, "invalid answers", _INVALID, case, model=row.model_name)
