"""The published study's tables, for this audit's models."""

from citeaudit.report.chapters import Report
from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block, Text
from citeaudit.report.published import masked_comparison
from citeaudit.report.selection.paper_tables import TIED_TO_POSITION, paper_tables

TITLE = "Tables for a paper"


def blocks(audit: Report) -> Iterator[Block]:
    for chapter in audit.chapters.values():
        yield from chapter.paper_tables()
