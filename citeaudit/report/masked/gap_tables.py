"""The numbers behind the figures on cited works, and the published study's checks on them."""

from collections.abc import Iterator, Sequence

from citeaudit.report.audit import ANY, Row, grouped
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.masked.gaps import INTENTS, OUTCOMES, SCENARIOS
from citeaudit.report.tables import BY_MODEL, Stub, Table, estimate_table
from citeaudit.report.wording import label

_SAMPLES = {
    "main": "Main",
    "by_paper": "Each paper against itself",
    "before_cutoff": "Before the cut-off",
    "matched_by_all": "Found for every source",
    "same_field": "Same field",
    "other_field": "Other field",
    "cited_only": "Cited at least once",
}
_GAP: Stub = {"Measure": lambda row: OUTCOMES[row.outcome], **BY_MODEL}
_LEVEL: Stub = {"Measure": lambda row: OUTCOMES[row.outcome].partition(",")[0], **BY_MODEL}
_SAMPLE: Stub = {"Works": lambda row: _SAMPLES[row.specification]}
_OF_WORKS = (
    "A gap is not the difference of these rows: it compares each paper with itself, on the "
    "passages that the model answered. For age it needs no date for the citing paper."
)
_OF_THE_GRAPH = (
    "The three shares count a passage if any of its works qualifies, so they fall when works go "
    "unfound. Their gaps use only passages in which every work could be measured on both sides."
)
_SUPPOSED = (
    "Each unfound reference is given a value that lowers the gap, or one that raises it. For a "
    "share these are the limits. For the other measures they are the 5th and 95th percentiles of "
    "the works that were found, and the truth can lie further out. No case is tested."
)


def gap_tables(audit: MaskedAudit, name: str, outcomes: Sequence[str]) -> Iterator[Table]:
    def rows(analysis: str, **wanted: str | None) -> list[Row]:
        wanted = {"arm": MAIN, **wanted}
        return [r for each in outcomes for r in audit.estimates(analysis, outcome=each, **wanted)]

    def by_intent(analysis: str, *samples: str, judge: str = audit.judge) -> dict[str, list[Row]]:
        return {
            label(intent): [
                row
                for sample in samples
                for row in rows(analysis, term=intent, judge_name=judge, specification=sample)
            ]
            for intent in INTENTS
        }

    def overall(samples: dict[str, str]) -> dict[str, list[Row]]:
        return {
            words: rows("cited_gap", term="any_intent", specification=sample)
            for sample, words in samples.items()
        }

    def table(
        suffix: str, title: str, stub: Stub, columns: dict[str, list[Row]], note: str = ""
    ) -> Table:
        return estimate_table(audit, f"{name}_{suffix}", title, stub, columns, note)

    levels = {"All sentences": rows("cited_level", term="any_intent")}
    note = _OF_THE_GRAPH if "distance" in outcomes else _OF_WORKS
    levels |= by_intent("cited_level", "main")
    yield table("levels", "each source by itself", _LEVEL, levels, note)
    contrasts = by_intent("cited_level_contrast", "main")
    yield table("own_intents", "each source's intent against its other two", _GAP, contrasts)
    fields = by_intent("cited_level", "same_field", "other_field")
    yield table("fields", "each source within and between fields", {**_SAMPLE, **_LEVEL}, fields)

    splits = {
        f"{intent}, {words}": own
        for analysis, how, words in (
            ("cited_gap", "human_intent", "by the authors' intent"),
            ("cited_gap_contrast", "main", "against the other two"),
        )
        for intent, own in by_intent(analysis, how).items()
    }
    yield table("by_intent", "the gaps and intent", _GAP, splits)
    fewer = by_intent("cited_gap", "before_cutoff", "matched_by_all")
    yield table("fewer_works", "the gaps by intent, on fewer works", {**_SAMPLE, **_GAP}, fewer)
    for number, judge in enumerate(audit.masked.judges[1:], start=2):
        second = by_intent("cited_gap", "main", judge=judge)
        yield table(f"judge_{number}", f"the gaps by intent, as {judge} judged it", _GAP, second)

    yield table("checks", "the gaps under other choices", _GAP, overall(_SAMPLES))
    title = "the gaps if the unfound references were otherwise"
    yield table("scenarios", title, _GAP, overall(SCENARIOS), _SUPPOSED)
    conditions = {
        label(arm): own for arm, own in grouped(rows("condition_effect", arm=ANY), "arm").items()
    }
    yield table("conditions", "other conditions against the main one", _GAP, conditions)
