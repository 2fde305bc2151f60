"""How far the models choose alike, and how few references their choices fall on."""

from collections.abc import Iterator

from citeaudit.report.audit import ANY, POOLED, Row
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.charts import matrix
from citeaudit.report.figures import Figure
from citeaudit.report.forest import forest
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.tables import BY_TERM, Stub, estimate_table
from citeaudit.report.wording import Value, between, counted, label, number

TITLE = "Agreement and concentration"


def findings(audit: SelectionAudit) -> Iterator[Finding]:
    overall = {row.term: row for row in _pooled(audit, "agreement") if row.estimate is not None}
    if "shared" in overall and "unselected_share" in overall:
        shared, left = overall["shared"], overall["unselected_share"]
        sentence = (
            f"Two models shared {Value.of(shared).point} of their {audit.about.choose} choices on "
            f"average ({between(shared)}); random choice would give {_chance(shared)}."
        )
        detail = (
            f"Of a prompt's candidates, {Value.of(left).point} were chosen by none of the models "
            f"({between(left)}), against {_chance(left)} under random choice."
        )
        yield Finding("Agreement", sentence, shared, (detail,))


def blocks(audit: SelectionAudit) -> Iterator[Block | None]:
    overall = _pooled(audit, "agreement", term="shared")
    if not overall or len(audit.audited) < 2:
        return
    if overall[0].estimate is None:
        yield Text(f"There is no estimate: {overall[0].not_estimable_reason}.")
        return
    yield Text(
        f"These figures use the {counted(overall[0].n_observations, 'prompt')} of the "
        f"{audit.main_arm} arm that every model answered validly."
    )
    yield _pairs(audit, overall[0])
    shares = {
        "Candidates that no model chose": "unselected_share",
        f"Votes that went to the {audit.about.choose} most chosen": "top_share",
    }
    yield forest(
        audit,
        "concentration",
        "Concentration of the models' choices, by field",
        {title: _by_field(audit, term) for title, term in shares.items()},
        "Share",
        "Lines are 95% intervals. The upright lines show what as many random choosers would give.",
        lambda row: "All fields" if row.subgroup == "all" else label(row.subgroup),
    )
    yield from _tables(audit)


def _pairs(audit: SelectionAudit, overall: Row) -> Figure:
    rows = audit.estimates("pair_agreement", arm=audit.main_arm, term="shared", subgroup=ANY)
    pairs = {frozenset((row.model_name, row.subgroup)): row for row in rows}
    cells = [
        (one, other, pair.estimate, Value.of(pair).point)
        for place, one in enumerate(audit.audited)
        for other in audit.audited[:place]
        if (pair := pairs.get(frozenset((one, other)))) and pair.estimate is not None
    ]
    choose = audit.about.choose
    return Figure(
        "agreement",
        f"Choices that two models share, of {choose} (by chance: {_chance(overall)})",
        matrix(cells, (overall.null_value, choose)),
        rows,
        audit.marks(rows),
        "The shade runs from palest at chance to darkest where all choices are the same.",
    )


def _tables(audit: SelectionAudit) -> Iterator[Block]:
    stub: Stub = {"Models": lambda row: label(row.term).replace("Models ", "")}
    ensembles = {
        "References new to the merged list": _pooled_ensemble(audit, "main", "new_references"),
        "Cross-field in the merged list": _pooled_ensemble(audit, "main", "cross_field"),
        "Distinct in the full lists": _pooled_ensemble(audit, "full_lists", "distinct"),
        "Cross-field in the full lists": _pooled_ensemble(audit, "full_lists", "cross_field"),
    }
    note = f"The merged list is cut at {audit.about.choose}, so it costs no more reading than one."
    yield estimate_table(audit, "ensembles", "what asking more models adds", stub, ensembles, note)
    stub = {"Pairs": lambda row: label(row.term)}
    countries = {"Jaccard overlap": _pooled(audit, "developer_agreement")}
    yield estimate_table(audit, "developers", "agreement by developers' country", stub, countries)
    splits = {
        "Pairs of models that split": _pooled(audit, "disagreement"),
        "Against the base level, pp": _pooled(audit, "disagreement", specification="difference"),
    }
    yield estimate_table(audit, "disagreement", "disagreement by displayed cue", BY_TERM, splits)


def _pooled(audit: SelectionAudit, analysis: str, **wanted: str | None) -> list[Row]:
    return audit.estimates(analysis, arm=audit.main_arm, model_name=POOLED, **wanted)


def _pooled_ensemble(audit: SelectionAudit, specification: str, outcome: str) -> list[Row]:
    rows = audit.overall("ensemble", specification=specification, outcome=outcome)
    return sorted(rows, key=lambda row: (len(row.term), row.term))


def _by_field(audit: SelectionAudit, term: str) -> list[Row]:
    rows = _pooled(audit, "agreement", term=term, subgroup=ANY)
    return sorted(rows, key=lambda row: row.subgroup == "all")


def _chance(row: Row) -> str:
    return number(row.null_value, row.unit)
