"""What the audit found, in sentences. Each section words its own."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block, Finding, Part, Text
from citeaudit.report.masked import cited_works, distances, intent
from citeaudit.report.selection import (
    agreement,
    cues,
    observational,
    prompts,
    rewriting,
    similarity,
)

TITLE = "Findings"
NOTHING = "No model has given a valid answer, so there is nothing to estimate."
_SECTIONS = (
    cues,
    intent,
    agreement,
    similarity,
    cited_works,
    observational,
    rewriting,
    distances,
    prompts,
)


def by_section(audit: PublishedAudit) -> dict[str, list[Finding]]:
    if not audit.query("from fct_calls where audit_id = $audit and status = 'valid' limit 1"):
        return {}
    return {each.__name__.rpartition(".")[2]: list(each.findings(audit)) for each in _SECTIONS}


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    found = by_section(audit)
    if not found:
        yield Text(NOTHING, "warning")
        return
    if any(row.is_declared for row in audit.all_estimates):
        yield Text("These results are exploratory, except where they repeat a declared one.")
    else:
        yield Text("The study declared no hypothesis in advance, so all results are exploratory.")
    yield Part("findings.html", {"findings": found})
    yield Part("verdicts.html", {"margin": audit.study["analysis"]["margin_pp"]})
