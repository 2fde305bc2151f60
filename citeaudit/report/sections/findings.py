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
    if any(row.is_declared for row in audit.all_estimates):
        yield Text("These results are exploratory, except where they repeat a declared one.")
    else:
        yield Text("The study declared no hypothesis in advance, so all results are exploratory.")
    yield Part("findings.html", {"findings": found})
    yield Part("verdicts.html", {"margin": audit.study["analysis"]["margin_pp"]})
