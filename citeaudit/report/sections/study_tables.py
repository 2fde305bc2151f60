"""The published study's tables, for this audit's models."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block
from citeaudit.report.chapters import Report

TITLE = "Tables for a paper"


def blocks(audit: Report) -> Iterator[Block]:
    for chapter in audit.chapters.values():
        yield from chapter.paper_tables()
