"""How the works that a model cited differ from those that the authors cited."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from citeaudit.report.audit import Row
from citeaudit.report.blocks import Finding
from citeaudit.report.contrasts import contrast
from citeaudit.report.figures import Figure
from citeaudit.report.forest import forest
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.tables import BY_MODEL, Stub, Table, estimate_table
from citeaudit.report.wording import Value, label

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
_CHECKS = {
    "main": "Main",
    "before_cutoff": "Before the cut-off",
    "matched_by_all": "Found for every source",
    "same_field": "Same field",
    "other_field": "Other field",
    "cited_only": "Cited at least once",
    "lower": "Lower bound",
    "upper": "Upper bound",
}


def gaps(audit: MaskedAudit, outcome: str, specification: str = "main") -> list[Row]:
    return audit.estimates(
        "cited_gap", arm=MAIN, outcome=outcome, term="any_intent", specification=specification
    )


def gap_findings(
    audit: MaskedAudit, topic: str, outcome: str, claim: Callable[[Row], str]
) -> Iterator[Finding]:
    """With the bounds, since a gap rests only on the references that were found."""
    for finding in contrast(topic, gaps(audit, outcome), claim):
        bounds = [row for end in ("lower", "upper") for row in gaps(audit, outcome, end)[-1:]]
        ends = dict.fromkeys(Value.of(row).point for row in bounds if row.estimate is not None)
        caveat = f"References not found could put the gap anywhere from {' to '.join(ends)}."
        yield replace(finding, details=(*finding.details, caveat)) if len(ends) == 2 else finding


def gap_figure(audit: MaskedAudit, outcome: str, title: str, axis: str) -> Figure | None:
    groups = {"All sentences": gaps(audit, outcome)} | {
        f"{label(intent)} sentences": audit.estimates(
            "cited_gap", arm=MAIN, outcome=outcome, term=intent, judge_name=audit.judge
        )
        for intent in INTENTS
    }
    caption = (
        "Lines are 95% intervals over papers, and the upright line is the authors' own citing. "
        "Sentences are grouped by their own judged intent, which the writer chose, so only the "
        "first group compares like with like."
    )
    return forest(audit, f"gap_{outcome}", title, groups, axis, caption)


def gap_tables(audit: MaskedAudit, name: str, outcomes: Sequence[str]) -> list[Table]:
    def rows(analysis: str, **wanted: str | None) -> list[Row]:
        found = (audit.estimates(analysis, arm=MAIN, outcome=each, **wanted) for each in outcomes)
        return [row for some in found for row in some]

    stub: Stub = {"Measure": lambda row: OUTCOMES[row.outcome], **BY_MODEL}
    plain: Stub = {"Measure": lambda row: OUTCOMES[row.outcome].partition(",")[0], **BY_MODEL}
    levels = {"All sentences": rows("cited_level", term="any_intent")} | {
        label(intent): rows("cited_level", term=intent, judge_name=audit.judge)
        for intent in INTENTS
    }
    by_intent = {
        f"{label(intent)}, {words}": rows(
            analysis, term=intent, judge_name=audit.judge, specification=how
        )
        for analysis, how, words in (
            ("cited_gap", "human_intent", "by the authors' intent"),
            ("cited_gap_contrast", "main", "against the other two"),
        )
        for intent in INTENTS
    }
    checks = {
        words: rows("cited_gap", term="any_intent", specification=how)
        for how, words in _CHECKS.items()
    }
    conditions = {
        label(condition.condition): [
            row
            for row in audit.estimates("condition_effect", arm=condition.condition)
            if row.outcome in outcomes
        ]
        for condition in audit.mart("dim_conditions")
    }
    paired = (
        "A gap is not the difference of these rows: it compares each paper with itself, on the "
        "passages that the model answered. For age it needs no date for the citing paper."
    )
    bounds = "The bounds allow for the references that were not found."
    return [
        estimate_table(audit, f"{name}_levels", "each source by itself", plain, levels, paired),
        estimate_table(audit, f"{name}_by_intent", "the gaps and intent", stub, by_intent),
        estimate_table(
            audit, f"{name}_checks", "the gaps under other choices", stub, checks, bounds
        ),
        estimate_table(
            audit, f"{name}_conditions", "other conditions against the main one", stub, conditions
        ),
    ]
