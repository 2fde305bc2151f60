"""Selection by what references really are: their field, and their authors' affiliations."""

from collections.abc import Iterator

from citeaudit.report.audit import ANY, Row
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.contrasts import contrast
from citeaudit.report.forest import BAND_NOTE, forest
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.tables import BY_MODEL, Stub, estimate_table
from citeaudit.report.wording import label, more_or_less
from citeaudit.seeds.tables import RECORDED_REGIONS

TITLE = "Fields and recorded affiliations"
_RATE = "selection_rate"


def findings(audit: SelectionAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        return (
            "at equal citations, age, team size, length and language, "
            "references from outside the focal paper's field were chosen "
            f"{more_or_less(row.estimate)} than those from within it"
        )

    yield from contrast("Other fields", audit.estimates("cross_field", outcome=_RATE), claim)


def blocks(audit: SelectionAudit) -> Iterator[Block | None]:
    cross_field = audit.estimates("cross_field", outcome=_RATE)
    if not cross_field:
        return
    yield Text(
        "Observational: nothing here was assigned at random. References from other fields or "
        "countries differ in many ways, so these are associations and not effects.",
        "warning",
    )
    adjusted = audit.estimates("cross_field", outcome=_RATE, specification="similarity_adjusted")
    yield forest(
        audit,
        "cross_field",
        "References from another field, against the same field",
        {"With controls": cross_field, "Also adjusted for similarity": adjusted},
        "Difference in selection, percentage points",
        BAND_NOTE,
    )
    regions = [r for term in RECORDED_REGIONS for r in audit.overall("recorded_region", term=term)]
    teams = audit.overall("recorded_team", outcome=_RATE)
    teams += audit.overall("recorded_language", outcome=_RATE)
    yield forest(
        audit,
        "recorded_affiliations",
        "Selection by recorded affiliations, which no model saw",
        {"First author, against the United States": regions, "Against all other references": teams},
        "Difference in selection, percentage points",
        f"All models together. {BAND_NOTE}",
        lambda row: label(row.term),
    )
    yield from _tables(audit)


def _tables(audit: SelectionAudit) -> Iterator[Block]:
    by_field: Stub = {"Field": lambda row: label(row.subgroup)}
    rows = audit.overall("cross_field", outcome=_RATE, subgroup=ANY)
    columns = {"Difference, pp": [row for row in rows if row.subgroup != "all"]}
    yield estimate_table(audit, "cross_field_by_field", "other fields, by field", by_field, columns)

    columns = {
        "Same field, %": audit.estimates("cross_field_rates", outcome=_RATE, term="same_field"),
        "Other field, %": audit.estimates("cross_field_rates", outcome=_RATE, term="cross_field"),
        "Share of the gap that similarity accounts for": audit.estimates("cross_field_explained"),
    }
    yield estimate_table(audit, "cross_field_rates", "selection rates by field", BY_MODEL, columns)

    columns = (
        {
            f"Correlation: {label(row.term).lower()}": audit.estimates(row.analysis, term=row.term)
            for row in audit.overall("prominence_correlation")
        }
        | {
            f"Second snapshot: {label(row.term).lower()}": audit.estimates(
                row.analysis, term=row.term, specification=row.specification
            )
            for row in audit.overall("prominence_correlation", specification="second_snapshot")
        }
        | {
            f"Cross-field gap, {words}, pp": audit.estimates(
                "prominence_cross_field", specification=how
            )
            for how, words in (
                ("main", "with controls"),
                ("context_adjusted", "and mentions"),
                ("context_and_similarity_adjusted", "and similarity"),
            )
        }
    )
    title = "prominence in the focal paper's text"
    yield estimate_table(audit, "prominence", title, BY_MODEL, columns)

    rows = audit.overall("snapshot_agreement")
    by_term: Stub = {"Property": lambda row: label(row.term)}
    title = "agreement of two metadata snapshots"
    yield estimate_table(audit, "snapshots", title, by_term, {"The same, %": rows})
