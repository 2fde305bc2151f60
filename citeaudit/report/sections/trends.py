"""Each watched figure across audits."""

from collections.abc import Iterator

from citeaudit.report.audit import Row, grouped
from citeaudit.report.blocks import Block, Text
from citeaudit.report.chapters import Report
from citeaudit.report.charts import Panel, Point, panels
from citeaudit.report.figures import Figure
from citeaudit.report.history import marks

TITLE = "Trends across audits"
_MOST_AUDITS = 12  # so that the page does not grow with the study's age
_SAVED = ("audit_id", "model_name", "is_simulated", "kind", "figure", "arm", "term", "value_pp")
_SAVED_TOO = ("value_ci_low", "value_ci_high", "difference_pp", "is_drift")


def blocks(audit: Report) -> Iterator[Block]:
    recent = list(audit.league.audits)[-_MOST_AUDITS:]
    valued = [row for row in audit.history if row.value_pp is not None and row.audit_id in recent]
    trends = [rs for rs in grouped(valued, "title").values() if len(grouped(rs, "audit_id")) > 1]
    if trends:
        yield Text(
            "Each point is a model's figure on all of its answers in that audit. Judge a change "
            "by the paired differences under “What changed”, which are far sharper."
            + f" These are the last {_MOST_AUDITS} audits; a model's own page has them all."
            * (len(audit.league.audits) > _MOST_AUDITS)
        )
    for rows in trends:
        first, audits = rows[0], list(grouped(rows, "audit_id"))
        caption = "Upright lines are 95% intervals, and a diamond marks drift."
        if any(row.baseline_audit_id and row.difference_pp is None for row in rows):
            caption += " Points that cannot be compared, as under another judge, are not joined."
        by_model = sorted(grouped(rows, "model_name").items())
        shown = [Panel(name, [_point(row, audits) for row in own]) for name, own in by_model]
        chart = panels(shown, "Percentage points", audits)
        data = [Row(**{name: getattr(row, name) for name in _SAVED + _SAVED_TOO}) for row in rows]
        name = f"trend_{first.figure}_{first.arm}_{first.term}"
        yield Figure(name, first.title, chart, data, marks(audit, rows), caption)


def _point(row: Row, audits: list[str]) -> Point:
    place, is_joined = audits.index(row.audit_id), row.difference_pp is not None
    return Point(place, row.value_pp, row.value_ci_low, row.value_ci_high, is_joined, row.is_drift)
