"""How the works that a model cited differ from those that the authors cited."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from citeaudit.models.masked.claims import HEADLINE_GAPS
from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Finding
from citeaudit.report.contrasts import contrast
from citeaudit.report.forest import forest
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.wording import amount, label

INTENTS = ("supporting", "contrasting", "mentioning")
OUTCOMES = {
    "citations": "Citation count, ratio",
    "age": "Age, years",
    "team_size": "Team size, ratio",
    "distance": "Coauthor distance, hops",
    "reachable": "Reachable, pp",
    "in_network": "In the authors' network, pp",
    "self_citation": "Self-citation, pp",
}
SCENARIOS = {"lower": "Low case", "upper": "High case", "unmatched_uncited": "All uncited"}


def gaps(audit: MaskedAudit, outcome: str, term: str = "any_intent", **wanted: str) -> list[Row]:
    """In the specification of the outcome's headline test, unless another is wanted."""
    wanted = {"specification": HEADLINE_GAPS.get(outcome, "main"), **wanted}
    return audit.estimates("cited_gap", arm=MAIN, outcome=outcome, term=term, **wanted)


def gap_findings(
    audit: MaskedAudit, topic: str, outcome: str, claim: Callable[[Row], str]
) -> Iterator[Finding]:
    """With scenarios, since a gap rests only on the references that were found."""
    for finding in contrast(topic, gaps(audit, outcome), claim):
        low, high, uncited = (_supposed(audit, outcome, name) for name in SCENARIOS)
        if low and high and low != high and not finding.is_missing:
            cases = (
                "If the unfound references were like the extremes of those found, the first figure "
                f"would be {low} or {high}"
                + (f", and if they had no citations, {uncited}" if uncited else "")
                + ". These are scenarios, and not limits."
            )
            finding = replace(finding, details=(*finding.details, cases))
        yield finding


def _supposed(audit: MaskedAudit, outcome: str, scenario: str) -> str | None:
    rows = gaps(audit, outcome, specification=scenario)
    return amount(rows[-1]) if rows and rows[-1].estimate is not None else None


def gap_figure(audit: MaskedAudit, outcome: str, title: str, axis: str) -> Block | None:
    groups = {"All sentences": gaps(audit, outcome)} | {
        f"{label(intent)} sentences": gaps(audit, outcome, intent, judge_name=audit.judge)
        for intent in INTENTS
    }
    caption = (
        "Lines are 95% intervals over papers, and the upright line is the authors' own citing. "
        "Sentences are grouped by their own judged intent, which the writer chose, so only the "
        "first group compares like with like."
    )
    return forest(audit, f"gap_{outcome}", title, groups, axis, caption)
