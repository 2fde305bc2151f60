"""The rewriting experiment: the same reference in other words."""

from collections.abc import Iterator

from citeaudit.report.audit import Row, grouped
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.contrasts import contrast
from citeaudit.report.forest import BAND_NOTE, forest
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.tables import BY_MODEL, estimate_table
from citeaudit.report.wording import counted, label, listed, more_or_less

TITLE = "Rewriting"
_EDITS = {
    "away": "the words it shares with the focal paper were replaced",
    "towards": "it was reworded in the focal paper's vocabulary",
}


def findings(audit: SelectionAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        return (
            f"a reference was chosen {more_or_less(row.estimate)} when {edit(audit)} than when "
            "only its grammar was edited"
        )

    rows = audit.estimates("rewrite", term="shared_words_vs_grammar")
    yield from contrast("Rewriting an abstract", rows, claim)


def blocks(audit: SelectionAudit) -> Iterator[Block | None]:
    contrasts = grouped(audit.estimates("rewrite"), "term")
    if not audit.estimates("rewrite_checks"):
        return
    counts = {row.term: int(row.estimate) for row in audit.estimates("rewrite_checks")}
    chosen, shown = counts.pop("targets_chosen"), counts.pop("targets_shown")
    failed = [f"{n} {label(term.removeprefix('rewrites_')).lower()}" for term, n in counts.items()]
    yield Text(
        f"Each target's abstract was rewritten three ways. In one, {edit(audit)}; the controls "
        f"edit only its grammar, or replace as many other words. Of {counted(chosen, 'target')}, "
        f"{shown} had three rewrites that passed their checks, and were shown to the models."
        + (f" Rewrites that failed: {listed(failed)}." if failed else "")
    )
    edits = [term for term in sorted(contrasts, reverse=True) if "unedited" not in term]
    yield forest(
        audit,
        "rewriting",
        "Change in a target's chance of selection, by edit",
        {_title(term): contrasts[term] for term in edits},
        "Percentage points",
        f"{BAND_NOTE} Targets weigh equally.",
    )
    rates = grouped(audit.estimates("rewrite_rate"), "term")
    columns = {f"{label(term)}, %": rows for term, rows in rates.items()}
    yield estimate_table(audit, "rewrite_rates", "how often targets were chosen", BY_MODEL, columns)
    columns = {f"{_title(term)}, pp": rows for term, rows in contrasts.items()}
    yield estimate_table(audit, "rewrite_contrasts", "every pair of versions", BY_MODEL, columns)


def edit(audit: SelectionAudit) -> str:
    return _EDITS[audit.study["selection"]["rewrite"]["direction"]]


def _title(term: str) -> str:
    one, other = term.split("_vs_")
    return f"{label(one)} against {label(other).lower()}"
