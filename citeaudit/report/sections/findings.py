"""What the audit found, in sentences. Each section words its own."""

from collections.abc import Iterator
from itertools import zip_longest

from citeaudit.report.blocks import Block, Finding, Part, Text
from citeaudit.report.chapters import Report

TITLE = "Findings"
NOTHING = "No model has given a valid answer, so there is nothing to estimate."


def by_topic(audit: Report) -> list[list[Finding]]:
    """The kinds take turns, so that each one's weightiest topic comes early."""
    if not audit.query("from fct_calls where audit_id = $audit and status = 'valid' limit 1"):
        return []
    turns = zip_longest(*(chapter.findings() for chapter in audit.chapters.values()))
    return [topic for turn in turns for topic in turn if topic is not None]


def blocks(audit: Report) -> Iterator[Block]:
    found = by_topic(audit)
    if not found:
        yield Text(NOTHING, "warning")
        return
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
