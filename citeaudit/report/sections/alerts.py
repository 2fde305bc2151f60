"""What needs a person."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block, Part
from citeaudit.report.chapters import Report

TITLE = "Alerts"


def blocks(audit: Report) -> Iterator[Block]:
    yield Part("alerts.html", {"checks": audit.mart("fct_quality_checks")})
