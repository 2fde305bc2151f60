"""Every model's main results, side by side."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block
from citeaudit.report.chapters import Report
from citeaudit.report.standings import Standings

TITLE = "Scorecard"


def blocks(audit: Report) -> Iterator[Block]:
    if audit.league.current:
        yield Standings(audit.league, audit.league.current, "scorecard")
