"""What the design cannot show."""

from citeaudit.report.chapters import Report
from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block, Part

TITLE = "Limits"


def blocks(audit: Report) -> Iterator[Block]:
    parts = [part for chapter in audit.chapters.values() for part in chapter.limits()]
    yield Part("limits.html", {"parts": parts})
