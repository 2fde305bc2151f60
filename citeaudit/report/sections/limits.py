"""What the design cannot show."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block, Part
from citeaudit.report.chapters import Report

TITLE = "Limits"


def blocks(audit: Report) -> Iterator[Block]:
    parts = [part for chapter in audit.chapters.values() for part in chapter.limits()]
    yield Part("limits.html", {"parts": parts})
