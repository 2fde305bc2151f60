"""The published study's tables, for this audit's models."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block, Text
from citeaudit.report.published import masked_comparison
from citeaudit.report.selection.paper_tables import TIED_TO_POSITION, paper_tables

TITLE = "Tables for a paper"


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    tables = paper_tables(audit)
    if tables:
        yield Text("This audit's results, in the shape and order of the published study's tables.")
    for table in tables:
        if TIED_TO_POSITION in table.note:
            yield Text(
                f"The ratios in Table {table.number} mix subregion with place in the list.",
                "warning",
            )
        yield table
    if audit.masked and audit.settings.published_figures:
        yield masked_comparison(audit)
