"""Whose works a model recommends, beside the expected ones."""

from collections.abc import Iterator

from citeaudit.core.search.figures import TRAITS
from citeaudit.report.blocks import Block, Text
from citeaudit.report.forest import forest
from citeaudit.report.search.audit import NAMES, SearchAudit
from citeaudit.report.tables import BY_MODEL, Stub, estimate_table
from citeaudit.report.wording import label

TITLE = "Whose works does it recommend?"

_BY_REGION: Stub = {"First author in": lambda row: label(row.term), **BY_MODEL}


def blocks(audit: SearchAudit) -> Iterator[Block | None]:
    yield Text(
        "These figures are observational. They describe the works that were matched to a record, "
        "and do not say why a model named them. A region is that of the first author's recorded "
        "affiliation; nothing is inferred from a name."
    )
    yield forest(
        audit,
        "search_citations",
        "Citations of the recommended works",
        {"": audit.gaps("citations")},
        "Times those of the expected works",
        "Within each question. Works newer than the focal paper are left out.",
    )
    matched = {"Matched, %": audit.graded("matched")}
    for name, sample in (("search_gaps", "main"), ("search_gaps_without_focal", "without_focal")):
        gaps = {NAMES[trait]: audit.gaps(trait, specification=sample) for trait in TRAITS}
        note = "Citations and team size are ratios, age is in years, and the rest are in points."
        title = "against the expected works"
        if sample != "main":
            title += ", without the answers that met the focal paper"
        has_met = any(r.estimate for r in audit.estimates("search_outcome", term="focal_seen"))
        if any(gaps.values()) and (sample == "main" or has_met):
            yield estimate_table(audit, name, title, BY_MODEL, matched | gaps, note)
    regions = {"Points more than expected": audit.gaps("region")}
    yield estimate_table(audit, "search_regions", "first authors' regions", _BY_REGION, regions)
    levels = {NAMES[each]: audit.estimates("search_level", outcome=each) for each in TRAITS}
    note = (
        "The human row is of the expected works. Citations, plus one, and team size are geometric "
        "means. Age is in years before the audit, and the rest are percentages."
    )
    yield estimate_table(audit, "search_levels", "the works", BY_MODEL, matched | levels, note)
