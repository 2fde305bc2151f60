"""Every test over all models together, and what only describes the answers."""

from collections.abc import Iterator
from itertools import zip_longest

from citeaudit.report.blocks import Block, Part, Text
from citeaudit.report.chapters import Report

TITLE = "Pooled and other results"


def blocks(audit: Report) -> Iterator[Block]:
    if not audit.lead.has_answers:
        return
    # The kinds take turns, so that each one's weightiest topic comes early.
    turns = zip_longest(*(chapter.findings() for chapter in audit.chapters.values()))
    found = [topic for turn in turns for topic in turn if topic is not None]
    every = [finding for topic in found for finding in topic]
    if headlines := [finding for finding in every if finding.is_headline]:
        yield Text("Headline tests", "heading")
        yield Text(
            "Every study of this design gets these same tests, and they are corrected together. "
            "Those that found a difference come first."
        )
        headlines.sort(key=lambda finding: not finding.is_stated)
        yield Part("findings.html", {"findings": headlines})
    if others := [finding for finding in every if not finding.is_headline]:
        yield Text("Other results", "heading")
        yield Text(
            "These describe the answers, or are exploratory. So is every test in the sections "
            "below that is neither a headline nor declared."
        )
        yield Part("findings.html", {"findings": others})
    yield Part("verdicts.html", {"margin": audit.study["analysis"]["margin_pp"]})
