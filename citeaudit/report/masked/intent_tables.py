"""The numbers behind the figures on intent, and how far the judges can be believed."""

from collections.abc import Iterator

from citeaudit.report.audit import ANY, Row, grouped
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.masked.gaps import INTENTS
from citeaudit.report.tables import BY_MODEL, Stub, Table, estimate_table
from citeaudit.report.wording import label

_CONDITION: Stub = {"Condition": lambda row: label(row.arm)}
_JUDGE: Stub = {"Judge": lambda row: row.judge_name}
_JUDGES: Stub = {"Judges": lambda row: f"{row.subgroup} and {row.judge_name}"}
_VERSIONS = {
    "main": "As judged",
    "corrected": "Corrected",
    "unweighted": "As drawn",
    "lower": "Lower bound",
    "upper": "Upper bound",
}
_CORRECTED = (
    "A corrected figure allows for the judge's errors on the sentences that people labelled."
)
_BOUNDS = "The bounds suppose that every invalid or unjudged answer went one way, or the other."


def intent_tables(audit: MaskedAudit) -> Iterator[Table]:
    def judged(analysis: str, **wanted: str | None) -> list[Row]:
        return audit.estimates(analysis, arm=MAIN, judge_name=audit.judge, **wanted)

    stub = {**_CONDITION, **_JUDGE, "Version": lambda row: _VERSIONS[row.specification]}
    by_section: Stub = {"Section": lambda row: row.subgroup.replace("_", " ").capitalize()}
    for analysis, names, what, note in (
        ("intent_share", ("intent_table", "intent_by_section"), "intent shares", _CORRECTED),
        (
            "intent_gap",
            ("intent_gap_table", "intent_gaps_by_section"),
            "gaps from the authors in pp",
            f"{_CORRECTED} {_BOUNDS}",
        ),
    ):
        rows = [r for r in audit.estimates(analysis, specification=ANY) if r.estimate is not None]
        rows.sort(key=lambda r: (r.arm != MAIN, r.arm, r.judge_name, r.specification != "main"))
        yield _by_intent(
            audit, names[0], f"{what}, for every judge and condition", stub, rows, note
        )
        rows = [row for row in judged(analysis, subgroup=ANY) if row.subgroup != "all"]
        rows.sort(key=lambda row: row.subgroup)
        yield _by_intent(audit, names[1], f"{what}, by section", by_section, rows)

    rows = audit.estimates("self_reported_share", arm=MAIN)
    yield _by_intent(audit, "self_reported", "what models call their own sentences", {}, rows)
    rows = judged("self_report_gap")
    yield _by_intent(audit, "self_reports", "a model's own label less the judge's, pp", {}, rows)

    rows = audit.estimates("condition_effect", outcome="intent", judge_name=audit.judge)
    title = "other conditions against the main one, pp"
    yield _by_intent(audit, "intent_conditions", title, _CONDITION, rows)

    rows = audit.estimates("intent_transition", arm=MAIN, subgroup=ANY)
    rows.sort(key=lambda row: (row.judge_name != audit.judge, row.judge_name, row.subgroup))
    stub = {**_JUDGE, "The authors' intent": lambda row: label(row.subgroup)}
    yield _by_intent(audit, "intent_changes", "what became of the authors' intent", stub, rows)

    columns = {
        "Same intent": audit.estimates("intent_agreement", arm=MAIN, term="agreement"),
        "Cohen's κ": audit.estimates("intent_agreement", arm=MAIN, term="kappa"),
    }
    stub = {**_JUDGE, **BY_MODEL}
    yield estimate_table(audit, "intent_kept", "agreement with the authors", stub, columns)


def judge_tables(audit: MaskedAudit) -> Iterator[Table]:
    scores = [
        r for r in audit.estimates("judge_validation", subgroup=ANY) if r.estimate is not None
    ]
    stub: Stub = {"Sentences": lambda r: label(r.subgroup), "Measure": lambda r: label(r.term)}
    title = "judges against the labelled file"
    yield estimate_table(audit, "judge_validation", title, stub, grouped(scores, "judge_name"))

    rows = audit.estimates("sample_share", subgroup=ANY)
    rows.sort(key=lambda row: (row.judge_name != "none", row.judge_name, row.subgroup))
    title = "intent shares in the sample that people labelled"
    yield _by_intent(audit, "sample_shares", title, {"Labelled by": _labeller}, rows)

    pairs = [
        r for r in audit.estimates("judge_agreement", arm=MAIN, subgroup=ANY) if r.term != "all"
    ]
    columns = {label(term): rows for term, rows in grouped(pairs, "term").items()}
    stub = {**_JUDGES, **BY_MODEL}
    yield estimate_table(audit, "judge_agreement", "agreement between judges", stub, columns)

    rows = audit.estimates("judge_transition", subgroup=ANY)
    stub = {**_JUDGES, "The first one's label": lambda row: label(row.outcome)}
    title = "the second judge's labels for each of the first's"
    yield _by_intent(audit, "judge_transitions", title, stub, rows)


def _by_intent(
    audit: MaskedAudit, name: str, title: str, stub: Stub, rows: list[Row], note: str = ""
) -> Table:
    columns = {label(intent): [row for row in rows if row.term == intent] for intent in INTENTS}
    return estimate_table(audit, name, title, {**stub, **BY_MODEL}, columns, note)


def _labeller(row: Row) -> str:
    if row.judge_name != "none":
        return f"Judge {row.judge_name}"
    return "The people's majority" if row.subgroup == "all" else label(row.subgroup)
