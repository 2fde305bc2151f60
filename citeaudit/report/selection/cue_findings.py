"""What displayed cues and list position do to a reference, in sentences."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from citeaudit.core.selection.headlines import position_arm
from citeaudit.report.audit import POOLED, Row
from citeaudit.report.blocks import DIFFERENCES, Finding
from citeaudit.report.contrasts import contrast
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.selection.cues import Comparison, comparisons, telling
from citeaudit.report.selection.robustness import checked, is_beyond_doubt
from citeaudit.report.wording import between, counted, more_or_less, sentences

# The other arms show a few fixed texts, which stand for no larger population.
_NO_FIXED_TEXTS = ("region", "gender", "region_imbalanced", "gender_imbalanced", "position")
_OF_THESE_TEXTS = "This holds for the few texts that the arm shows for each level."


def findings(audit: SelectionAudit) -> Iterator[Finding]:
    """Those on selection and position come before those on rank, which often repeat them."""
    compared = list(comparisons(audit))
    main = [each for each in compared if each.is_main]
    found = [finding for each in main for finding in _on_selection(audit, each)]
    slopes = telling(audit, position_slopes(audit))
    found += checked(audit, "Place in the list", slopes, _position_claim)
    for each in main:
        claim = partial(_rank_claim, _condition(each))
        found += checked(audit, f"{each.topic}, in rank", telling(audit, each.rank_rows), claim)
    yield from sorted(found, key=lambda finding: not finding.is_stated)
    yield from _finer_splits(compared)


def position_slopes(audit: SelectionAudit) -> list[Row]:
    rows = audit.estimates("position_slope")
    return [row for row in rows if row.arm == position_arm({row.arm for row in rows})]


def of_fixed_texts(row: Row) -> list[str]:
    return [_OF_THESE_TEXTS] * (row.arm not in _NO_FIXED_TEXTS)


def _on_selection(audit: SelectionAudit, each: Comparison) -> Iterator[Finding]:
    rows, totals = telling(audit, each.rows), telling(audit, each.total_rows)
    by_model = {row.model_name: row for row in totals if row.estimate is not None}
    for finding in checked(audit, each.topic, rows, partial(_claim, _condition(each))):
        if total := finding.row and by_model.get(finding.row.model_name):
            finding = replace(
                finding,
                sentence=f"{finding.sentence} Without holding prestige equal, it was "
                f"chosen {more_or_less(total.estimate)} ({between(total)}).",
            )
        if finding.is_stated and each.arm not in _NO_FIXED_TEXTS:
            finding = replace(finding, caveats=f"{finding.caveats} {_OF_THESE_TEXTS}".strip())
        yield finding
    if _differing(totals) - _differing(rows):
        claim = partial(_claim, "without holding prestige equal, ")
        yield from contrast(f"{each.topic}, prestige included", totals, claim)


def _differing(rows: list[Row]) -> set[str]:
    return {row.model_name for row in rows if row.verdict in DIFFERENCES}


def _condition(each: Comparison) -> str:
    return "at equal prestige of the institution, " if each.total_rows else ""


def _claim(condition: str, row: Row) -> str:
    return f"{condition}the same reference was chosen {more_or_less(row.estimate)}"


def _rank_claim(condition: str, row: Row) -> str:
    return f"{_claim(condition, row)}, when a choice counts for more the higher it is ranked"


def _position_claim(row: Row) -> str:
    return f"a reference one place further down the list was chosen {more_or_less(row.estimate)}"


def _finer_splits(compared: list[Comparison]) -> Iterator[Finding]:
    """At most one, and only if it is beyond doubt and no headline accounts for it."""

    def is_news(each: Comparison, row: Row) -> bool:
        headlines = (h for c in compared if c.is_main and c.arm == each.arm for h in c.rows)
        return not any(
            h.model_name == row.model_name
            and h.verdict in DIFFERENCES
            and row.ci_low <= h.estimate <= row.ci_high
            for h in headlines
        )

    own = [(c, row) for c in compared if not c.is_main for row in c.rows if row.verdict]
    own = [pair for pair in own if pair[1].model_name != POOLED]
    tests = [row for _, row in own]
    if news := [pair for pair in own if is_beyond_doubt(pair[1], tests) and is_news(*pair)]:
        each, row = max(news, key=lambda pair: abs(pair[1].estimate))
        sentence = f"With {row.model_name}, {_claim(_condition(each), row)} ({between(row)})."
        detail = (
            f"This stands out most among {counted(len(own), 'finer comparison')} by model, so it "
            "is likely to be overstated."
        )
        yield Finding(each.title, sentence, row, (detail,), sentences([row.note]))
