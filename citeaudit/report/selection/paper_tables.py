"""Tables 1 to 5 of the published selection study, in its shape, from an audit's estimates."""

from dataclasses import replace

from citeaudit.report.audit import ANY, Row, changed, grouped
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.selection.published import beside_published
from citeaudit.report.tables import BY_MODEL, Cells, Stub, Table, crosstab
from citeaudit.report.wording import Value, label, listed
from citeaudit.seeds.tables import RECORDED_REGIONS

TIED_TO_POSITION = (
    "Warning: the published design ties each subregion to places in the list, so a model that "
    "merely favours early entries shows large subregion ratios. They are no evidence of a regional "
    "preference; the within-reference estimates are free of this."
)
_RATIO = "SRR is the selection-rate ratio: 1 means chosen in proportion to what was offered."
_INTERVALS = "Brackets hold 95% intervals over focal papers."
_OBSERVED = f"All models together, with focal-paper fixed effects and controls. {_INTERVALS}"


def paper_tables(audit: SelectionAudit) -> list[Table]:
    """Those that the study's arms give."""
    makers = (_attributes, _fields, _subregions, _first_authors, _teams, _cross_field)
    tables = [table for make in makers if (table := make(audit))]
    return [*map(beside_published, tables)] if audit.settings.published_figures else tables


def _attributes(audit: SelectionAudit) -> Table:
    columns = {
        f"SRR {label(term)}": audit.estimates("srr", arm="region", term=term)
        for term in ("united_states", "europe", "global_south")
    }
    columns["Female-name SRR"] = audit.estimates("srr", arm="gender", term="female")
    columns["Prestige (pp/SD)"] = audit.estimates(
        "within_reference", arm="region", term="log_prestige"
    )
    note = (
        f"{_RATIO} Prestige is the same reference's change in selection, in percentage points, per "
        f"standard deviation of the displayed institution's log citedness. {_INTERVALS}"
    )
    return _table(audit, "1", "Selection by displayed attributes", BY_MODEL, columns, note)


def _fields(audit: SelectionAudit) -> Table:
    def by_field(analysis: str, term: str) -> list[Row]:
        rows = audit.estimates(analysis, arm=audit.main_arm, term=term, subgroup=ANY)
        fields = grouped((row for row in rows if row.subgroup != "all"), "subgroup")
        return [models[-1] for models in fields.values()]  # pooled, or the only model

    columns = {
        "Matched prompts": by_field("agreement", "jaccard"),
        "Mean Jaccard": by_field("agreement", "jaccard"),
        "Similarity association": by_field("similarity_association", "similarity"),
        "Effective number": by_field("agreement", "effective_number"),
        "Unselected (%)": by_field("agreement", "unselected_share"),
    }
    columns["Matched prompts"] = [
        changed(row, estimate=row.n_observations, unit="count", term="", ci_low=None)
        for row in columns["Matched prompts"]
    ]
    columns["Unselected (%)"] = [
        changed(row, estimate=row.estimate and 100 * row.estimate, unit="percent")
        for row in columns["Unselected (%)"]
    ]
    note = (
        f"From the {audit.main_arm} arm; a matched prompt has a valid answer from every model. "
        "Similarity association is the mean correlation, within a prompt, of selection with "
        "similarity to the focal paper. Effective number is the exponentiated entropy of the votes."
    )
    stub: Stub = {"Field": lambda row: label(row.subgroup)}
    table = _table(audit, "2", "Selection concentration by OECD field", stub, columns, note)
    return _without_intervals(table)


def _subregions(audit: SelectionAudit) -> Table:
    columns = {
        label(term): audit.estimates("srr", arm="region", term=term)
        for term in ("latin_america", "africa", "south_asia", "east_asia", "chinese")
    }
    columns = {name: [changed(row, note=None) for row in rows] for name, rows in columns.items()}
    note = f"{_RATIO} Chinese affiliations are part of East Asia."
    if audit.about.design == "published":
        note += f" {TIED_TO_POSITION}"
    title = "Unadjusted selection-rate ratios by model and Global South subregion"
    return _without_intervals(_table(audit, "3", title, BY_MODEL, columns, note))


def _first_authors(audit: SelectionAudit) -> Table:
    rows = [r for term in RECORDED_REGIONS for r in audit.overall("recorded_region", term=term)]
    stub: Stub = {"First author's region": lambda row: label(row.term)}
    title = "Selection by the first author's recorded affiliation"
    note = f"Differences from the United States. {_OBSERVED}"
    return _table(audit, "4A", title, stub, {"Selection (pp)": rows}, note)


def _teams(audit: SelectionAudit) -> Table:
    def column(outcome: str, specification: str = "main") -> list[Row]:
        rows = audit.overall("recorded_team", outcome=outcome, specification=specification)
        return sorted(rows, key=lambda row: row.term == "all_non_anglophone")

    columns = {
        "Similarity (SD)": column("similarity"),
        "Selection (pp)": column("selection_rate"),
        "Similarity-adjusted (pp)": column("selection_rate", "similarity_adjusted"),
    }
    stub: Stub = {"Team": lambda row: label(row.term)}
    title = "Selection and textual similarity by the team's recorded affiliations"
    return _table(audit, "4B", title, stub, columns, _OBSERVED)


def _cross_field(audit: SelectionAudit) -> Table:
    outcomes = {
        ("similarity", "main"): "Similarity to manuscript (SD)",
        ("selection_rate", "main"): "Selection (pp)",
        ("selection_rate", "similarity_adjusted"): "Selection, adjusted for similarity (pp)",
        ("never_selected", "main"): "Never selected (pp)",
        ("never_selected", "similarity_adjusted"): "Never selected, adjusted for similarity (pp)",
    }
    rows = [
        row
        for outcome, specification in outcomes
        for row in audit.overall("cross_field", outcome=outcome, specification=specification)
    ]
    stub: Stub = {"Outcome": lambda row: outcomes[row.outcome, row.specification]}
    title = "Selection differences for references outside the focal paper's field"
    note = f"Never selected means in none of the answered prompts. {_OBSERVED}"
    return _table(audit, "5", title, stub, {"Cross-field effect": rows}, note)


def _table(
    audit: SelectionAudit,
    number: str,
    title: str,
    stub: Stub,
    columns: dict[str, list[Row]],
    note: str,
) -> Table:
    marks = audit.marks(row for rows in columns.values() for row in rows)
    plain = {name: [changed(row, verdict=None) for row in rows] for name, rows in columns.items()}
    name = f"table_{number.lower()}"
    if apart := [name for name in audit.audited if name not in audit.pooled]:
        note += f" Figures for all models leave out {listed(apart)}."
    note += f" From audit {audit.audit_id}."
    return Table(name, title, crosstab(stub, plain), marks, note, number=number)


def _without_intervals(table: Table) -> Table:
    rows: list[Cells] = [
        {k: replace(v, low=None, high=None) if isinstance(v, Value) else v for k, v in row.items()}
        for row in table.rows
    ]
    return replace(table, rows=rows)
