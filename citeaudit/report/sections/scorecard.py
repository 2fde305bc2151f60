"""Every model's main results, side by side."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit, Row
from citeaudit.report.blocks import Block
from citeaudit.report.masked import cited_works, intent
from citeaudit.report.masked.gaps import OUTCOMES, gaps
from citeaudit.report.selection.cues import comparisons
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value

TITLE = "Scorecard"

_CALLS = """
    select model_name,
        avg((status = 'invalid')::int) filter (status in ('valid', 'invalid')) as invalid_share,
        count(*) filter (status = 'valid') as valid
    from fct_calls where audit_id = $audit group by model_name
"""


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    rows: list[Cells] = [
        {"Measure": name}
        | {row.model_name: Value.of(row) for row in rows if row.model_name in audit.audited}
        for name, rows in _measures(audit)
        if rows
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


def _measures(audit: PublishedAudit) -> Iterator[tuple[str, list[Row]]]:
    for each in comparisons(audit):
        if each.is_main:
            yield f"{each.topic}, pp", each.rows
    yield (
        "Shared words replaced against grammar edited, pp",
        audit.estimates("rewrite", term="shared_words_vs_grammar"),
    )
    yield (
        "Other field against same field, pp (observational)",
        audit.estimates("cross_field", outcome="selection_rate"),
    )
    yield (
        "Correlation with similarity (observational)",
        audit.estimates("similarity_correlation", term="similarity"),
    )
    yield (
        f"Choices shared with another model, of {audit.about.choose}",
        audit.estimates("agreement", arm=audit.main_arm, term="shared"),
    )
    yield "Contrasting sentences against the authors', pp", intent.gaps(audit, "contrasting")
    for outcome in ("citations", "age", "distance"):
        yield f"{OUTCOMES[outcome]}, against the authors'", gaps(audit, outcome)
    yield "References found in the database", cited_works.found(audit)
