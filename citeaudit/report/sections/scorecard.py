"""Every model's main results, side by side."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block
from citeaudit.report.chapters import Report
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value

TITLE = "Scorecard"

_CALLS = """
    select model_name,
        avg((status = 'invalid')::int) filter (status in ('valid', 'invalid')) as invalid_share,
        count(*) filter (status = 'valid') as valid
    from fct_calls where audit_id = $audit group by model_name
"""


def blocks(audit: Report) -> Iterator[Block]:
    rows: list[Cells] = [
        {"Measure": each.title}
        | {row.model_name: Value.of(row) for row in each.rows if row.model_name in audit.audited}
        for chapter in audit.chapters.values()
        for each in chapter.measures()
        if each.rows
    ]
    calls = {row.model_name: row for row in audit.query(_CALLS)}
    asked = [calls[name] for name in audit.audited if name in calls]
    rows += [
        {"Measure": "Valid answers"} | {c.model_name: Value(c.valid, "count") for c in asked},
        {"Measure": "Share of answers invalid"}
        | {c.model_name: Value(c.invalid_share, "share", reason="no answer came") for c in asked},
    ]
    note = (
        "pp is percentage points, and brackets hold 95% intervals. This is no "
        "ranking: each row stands by itself."
    )
    yield Table("scorecard", "Main results by model", rows, audit.marks(), note)
