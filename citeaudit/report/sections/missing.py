"""Why some estimates are missing."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit, grouped
from citeaudit.report.blocks import Block, Text
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value, label, sentences

TITLE = "Missing estimates"


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    missing = [row for row in audit.all_estimates if row.not_estimable_reason]
    if not missing:
        return
    yield Text(
        f"Of {len(audit.all_estimates):,} estimates, {len(missing):,} could not be made. A missing "
        "estimate is not a zero."
    )
    table: list[Cells] = [
        {
            "Reason": sentences([reason]),
            "Estimates": Value(len(rows), "count"),
            "Models": _models(audit, {row.model_name for row in rows}),
            "Analyses": ", ".join(map(label, sorted(grouped(rows, "analysis")))),
        }
        for reason, rows in grouped(missing, "not_estimable_reason").items()
    ]
    yield Table("missing", "Reasons", table, audit.marks())


def _models(audit: PublishedAudit, names: set[str]) -> str:
    own = [name for name in audit.audited if name in names]
    return ", ".join(own) if 0 < len(own) < len(audit.audited) else "All"
