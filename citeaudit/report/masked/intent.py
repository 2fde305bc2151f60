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
from citeaudit.report.masked.intent_tables import intent_tables, judge_tables
from citeaudit.report.wording import Value, label, model_label, more_or_less

TITLE = "Citation intent"


def headline_gaps(audit: MaskedAudit) -> list[Row]:
    return [row for row in _judged(audit, "intent_gap", specification=ANY) if row.is_headline]


def findings(audit: MaskedAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        gap = f"contrasting {more_or_less(row.estimate)} than the authors' own"
        if row.specification == "corrected":
            return f"a rewritten sentence was {gap}, once people's labels correct the judge's"
        return f"a rewritten sentence was judged {gap}"

    yield from contrast("Critical citing", headline_gaps(audit), claim)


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
    gaps = {label(intent): _judged(audit, "intent_gap", term=intent) for intent in INTENTS}
    corrected = [row for row in headline_gaps(audit) if row.specification == "corrected"]
    yield forest(
        audit,
        "intent_gaps",
        "Share of each intent: models against the authors",
        gaps | {"Contrasting, corrected by people's labels": corrected},
        "Percentage points",
        BAND_NOTE,
    )
    yield from _transitions(audit)
    yield from intent_tables(audit)
    yield from judge_tables(audit)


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


def _accuracy(audit: MaskedAudit) -> Text:
    for row in audit.estimates("judge_validation", term="accuracy", judge_name=audit.judge):
        if row.estimate is not None:
            return Text(f"On the study's labelled file, the judge's accuracy was {Value.of(row)}.")
    return Text("The judge has not been checked against labels from people.", "warning")
