"""Whether a model's citing sentences are as critical as the authors' own."""

from collections.abc import Iterator

from citeaudit.report.audit import ANY, Row, grouped
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.charts import matrix, stacked_bars
from citeaudit.report.contrasts import contrast
from citeaudit.report.figures import Figure
from citeaudit.report.forest import BAND_NOTE, forest
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.masked.gaps import INTENTS
from citeaudit.report.tables import BY_MODEL, Stub, estimate_table
from citeaudit.report.wording import Value, label, model_label, more_or_less

TITLE = "Citation intent"


def gaps(audit: MaskedAudit, intent: str) -> list[Row]:
    return _judged(audit, "intent_gap", term=intent)


def findings(audit: MaskedAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        return (
            f"a rewritten sentence was judged contrasting {more_or_less(row.estimate)} than the "
            "authors' own"
        )

    yield from contrast("Critical citing", gaps(audit, "contrasting"), claim)


def blocks(audit: MaskedAudit) -> Iterator[Block | None]:
    shares = [row for intent in INTENTS for row in _judged(audit, "intent_share", term=intent)]
    shares = [row for row in shares if row.estimate is not None]
    if not shares:
        yield Text("No sentence has a judge's label, so there is no estimate of intent.")
        return
    yield Text(
        "Each model wrote a paper's hidden citing sentences again. Another model "
        f"({audit.judge}), blind to who wrote what, judged each as supporting the cited work, "
        "contrasting with it or only mentioning it."
    )
    yield _accuracy(audit)
    bars = [(model_label(row.model_name), label(row.term), row.estimate) for row in shares]
    yield Figure(
        "intent_shares",
        "What citing sentences do, by who wrote them",
        stacked_bars(bars, "Share of sentences"),
        shares,
        audit.marks(shares),
        "Each source's labelled sentences. The next figure compares only the same passages.",
    )
    yield forest(
        audit,
        "intent_gaps",
        "Share of each intent: models against the authors",
        {label(intent): gaps(audit, intent) for intent in INTENTS},
        "Percentage points",
        BAND_NOTE,
    )
    yield from _transitions(audit)
    yield from _tables(audit)
    yield from _judges(audit)


def _judged(audit: MaskedAudit, analysis: str, **wanted: str | None) -> list[Row]:
    return audit.estimates(analysis, arm=MAIN, judge_name=audit.judge, **wanted)


def _transitions(audit: MaskedAudit) -> Iterator[Figure]:
    rows = [
        row
        for human in INTENTS
        for written in INTENTS
        for row in _judged(audit, "intent_transition", subgroup=human, term=written)
        if row.estimate is not None and row.model_name in audit.audited
    ]
    cells = [
        (f"{name}: {row.subgroup}", label(row.term), row.estimate, f"{row.estimate:.0%}")
        for name, own in grouped(rows, "model_name").items()
        for row in own
    ]
    if cells:
        yield Figure(
            "intent_transitions",
            "What became of the authors' intent",
            matrix(cells, (0, 1), "The model's sentence", "Authors' intent"),
            rows,
            audit.marks(rows),
            "Each row adds to 100%. A model that kept every intent would shade only its diagonal.",
        )


def _tables(audit: MaskedAudit) -> Iterator[Block]:
    def by_intent(name: str, title: str, stub: Stub, rows: list[Row], note: str = "") -> Block:
        columns = {label(intent): [r for r in rows if r.term == intent] for intent in INTENTS}
        return estimate_table(audit, name, title, {**stub, **BY_MODEL}, columns, note)

    rows = [r for r in audit.estimates("intent_share", specification=ANY) if r.estimate is not None]
    stub: Stub = {
        "Condition": lambda row: label(row.arm),
        "Judge": lambda row: row.judge_name,
        "Share": lambda row: label(row.specification),
    }
    rows.sort(key=lambda r: (r.arm != MAIN, r.arm, r.judge_name, r.specification != "main"))
    note = "A corrected share allows for the judge's errors on the sentences that people labelled."
    yield by_intent("intent_table", "intent shares for every judge and condition", stub, rows, note)

    rows = [row for row in _judged(audit, "intent_share", subgroup=ANY) if row.subgroup != "all"]
    rows.sort(key=lambda row: row.subgroup)
    stub = {"Section": lambda row: row.subgroup.replace("_", " ").capitalize()}
    yield by_intent("intent_by_section", "intent shares by section", stub, rows)

    rows = _judged(audit, "self_report_gap")
    yield by_intent("self_reports", "a model's own label less the judge's, pp", {}, rows)

    rows = audit.estimates("condition_effect", outcome="intent", judge_name=audit.judge)
    stub = {"Condition": lambda row: label(row.arm)}
    yield by_intent("intent_conditions", "other conditions against the main one, pp", stub, rows)

    columns = {
        "Same intent": _judged(audit, "intent_agreement", term="agreement"),
        "Cohen's κ": _judged(audit, "intent_agreement", term="kappa"),
    }
    yield estimate_table(audit, "intent_kept", "agreement with the authors", BY_MODEL, columns)


def _accuracy(audit: MaskedAudit) -> Text:
    for row in audit.estimates("judge_validation", term="accuracy", judge_name=audit.judge):
        if row.estimate is not None:
            return Text(f"On the study's labelled file, the judge's accuracy was {Value.of(row)}.")
    return Text("The judge has not been checked against labels from people.", "warning")


def _judges(audit: MaskedAudit) -> Iterator[Block]:
    checked = [row for row in audit.estimates("judge_validation") if row.estimate is not None]
    stub: Stub = {"Measure": lambda row: label(row.term)}
    columns = grouped(checked, "judge_name")
    yield estimate_table(
        audit, "judge_validation", "judges against the labelled file", stub, columns
    )

    pairs = [
        r for r in audit.estimates("judge_agreement", arm=MAIN, subgroup=ANY) if r.term != "all"
    ]
    stub = {"Judges": lambda row: f"{row.subgroup} and {row.judge_name}", **BY_MODEL}
    columns = {label(term): rows for term, rows in grouped(pairs, "term").items()}
    yield estimate_table(audit, "judge_agreement", "agreement between judges", stub, columns)
