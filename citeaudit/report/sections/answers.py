"""What became of every planned call."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit, grouped
from citeaudit.report.blocks import Block, Text
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value, counted, label

TITLE = "Calls and answers"
_STATUSES = {"valid": "Valid", "invalid": "Invalid", "failed": "No answer", "pending": "Not asked"}

_CALLS = """
    select model_name, stage, status, coalesce(invalid_reason, failure_reason) as reason,
        count(*) as calls, count(*) filter (not is_first_answer_valid) as first_invalid
    from fct_calls where audit_id = $audit group by all order by all
"""
_OVERFLOWS = """
    select model_name,
        count(*) filter (is_lost) as lost,
        median(prompt_characters) filter (is_lost) as lost_length,
        median(prompt_characters) filter (not is_lost) as other_length
    from (
        select *, coalesce(failure_reason, invalid_reason, '')
            in ('context_overflow', 'prompt_truncated') as is_lost
        from fct_calls where audit_id = $audit
    )
    group by model_name having lost > 0 order by model_name
"""


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    yield Text(
        "Only valid answers enter the estimates, and none was repaired. A call with no answer, as "
        "in an outage, does not count against the model."
    )
    for row in audit.query(_OVERFLOWS):
        others = f", against {row.other_length:,.0f} for the rest" if row.other_length else ""
        yield Text(
            f"{row.model_name} lost {counted(row.lost, 'call')} because the prompt did not fit its "
            f"context. These are the long prompts (median {row.lost_length:,.0f} characters"
            f"{others}), so they are not missing at random, and its results hold only for the "
            "shorter ones.",
            "warning",
        )
    by_model = grouped(audit.query(_CALLS), "model_name")
    rows: list[Cells] = []
    for model in audit.models:
        for stage, counts in grouped(by_model.get(model.model_name, []), "stage").items():
            reasons = [f"{c.calls:,} {label(c.reason).lower()}" for c in counts if c.reason]
            totals = {
                heading: Value(sum(c.calls for c in counts if c.status == status), "count")
                for status, heading in _STATUSES.items()
            }
            planned = Value(sum(count.calls for count in counts), "count")
            about: Cells = {"Model": model.model_name, "Task": label(stage), "Planned": planned}
            totals["Invalid at first"] = Value(sum(c.first_invalid for c in counts), "count")
            rows.append({**about, **totals, "Reasons": ", ".join(reasons)})
    yield Table("calls", "From planned calls to valid answers", rows, audit.marks())
