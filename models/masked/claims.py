"""Which rows a report may state as findings, and what stands in the way of believing a row."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.masked import MAIN
from citeaudit.models.columns import UNKNOWN
from citeaudit.models.estimates import MIN_CLUSTERS, Estimate
from citeaudit.models.masked.cited_works import ANY_INTENT, BY_PAPER, RowSums
from citeaudit.models.masked.coverage import MAX_UNFINISHED
from citeaudit.models.masked.judges import Validation, beats_chance
from citeaudit.models.masked.measures import measures
from citeaudit.models.masked.sentences import Group, Sentences
from citeaudit.models.results import ALPHA

HEADLINE_INTENT = "contrasting"
HEADLINE_GAPS = {"citations": "main", "age": "main", "distance": BY_PAPER}  # with specifications

ONE_LABEL = "the judge gave every sentence the same label"
GUESSING = "the judge agrees with people's labels no better than chance"
UNPROVEN = "nothing shows that the judge's labels are better than chance"
UNCORRECTED = "people's labels have not corrected this gap, so the judge's errors may add to it"
OVERTURNED = "invalid or unjudged answers could account for this gap"
UNMEASURED = "could not be measured, and may differ from the rest"

_SURE = 0.001  # a p-value that would stand among any audit's headlines
_NEGLIGIBLE = 0.25  # of a standard error
_MAX_UNMEASURED = 0.05  # of either side's references, before a headline says so
_OF_LOOKUPS = ("cited_", "condition_effect", "distance_coverage")  # how their analyses begin


class Claims:
    def __init__(
        self, data: Sentences, validations: Mapping[str, Validation], settings: AnalysisSettings
    ) -> None:
        self._data, self._doubts = data, _Doubts(data, validations, settings)
        self._unmeasured = {
            measure.name: data.work_sums(np.isnan(measure.compared) * 1.0)
            for measure in measures(data)
            if measure.name in HEADLINE_GAPS
        }

    def qualified(self, rows: Iterable[Estimate]) -> list[Estimate]:
        """A gap in intent must come with its other specifications."""
        found = [self._doubts.of(row) for row in rows]
        headlines = _Headlines(found, self._data, self._unmeasured)
        return [headlines.marked(row) for row in found]


class _Doubts:
    """About judges, lookups and small samples. They hold for exploratory rows too."""

    def __init__(
        self, data: Sentences, validations: Mapping[str, Validation], settings: AnalysisSettings
    ) -> None:
        self._margin = settings.margin_pp
        self._refused: dict[str, str] = {}
        self._unproven: set[str] = set()
        for judge, labels in data.intents.items():
            if len(np.unique(labels[labels != UNKNOWN])) == 1:
                self._refused[judge] = ONE_LABEL
            elif validations[judge].is_guessing:
                self._refused[judge] = GUESSING
            elif not (
                validations[judge].is_checked or beats_chance(labels, data.self_reported, _SURE)
            ):
                self._unproven.add(judge)
        unfinished = data.work_sums((data.match_status == UNKNOWN) * 1.0)
        self._unfinished = max(_share(unfinished, each.rows) for each in data.all_groups())

    def of(self, row: Estimate) -> Estimate:
        result, reason = row.result, self._refused.get(row.judge_name)
        if self._unfinished and row.analysis.startswith(_OF_LOOKUPS) and row.outcome != "intent":
            waiting = f"{self._unfinished:.1%} of a source's references have not been looked up yet"
            row = row.noting(waiting)
            if self._unfinished > MAX_UNFINISHED:
                reason = reason or "lookups are unfinished"
        # Guesses cannot make a difference, but they would erase one.
        is_doubted = row.judge_name in self._unproven and row.outcome == "intent"
        if is_doubted and ((result.p_value or 0) >= ALPHA or result.is_within(self._margin)):
            reason = UNPROVEN
        is_withheld = row.unit == "pp" and result.p_value is not None  # and says so itself
        if result.std_error is not None and result.n_clusters < MIN_CLUSTERS and not is_withheld:
            row = row.noting(f"intervals from under {MIN_CLUSTERS} papers are unreliable")
        elif result.std_error == 0 and len(set(row.interval() or ())) == 1:
            row = row.noting("all papers agree, so the interval has no width and is too narrow")
        return replace(row, withheld_reason=reason) if reason else row


class _Headlines:
    """For each model: how critically it cites, and how famous, old and far the works are."""

    def __init__(
        self, rows: list[Estimate], data: Sentences, unmeasured: Mapping[str, RowSums]
    ) -> None:
        self._data, self._judge, self._unmeasured = data, next(iter(data.intents), None), unmeasured
        self._critical = {(r.model_name, r.specification): r for r in rows if self._is_critical(r)}

    @cached_property
    def _groups(self) -> dict[str, Group]:
        return {group.source: group for group in self._data.groups(MAIN.name)}

    def marked(self, row: Estimate) -> Estimate:
        if self._is_critical(row) and row.specification in ("main", "corrected"):
            is_corrected = self._critical[row.model_name, "corrected"].result.estimate is not None
            if row.specification == ("corrected" if is_corrected else "main"):
                return replace(self._with_intent_caveats(row), is_headline=True)
        is_gap = (row.analysis, row.arm, row.term) == ("cited_gap", MAIN.name, ANY_INTENT)
        if is_gap and HEADLINE_GAPS.get(row.outcome) == row.specification:
            row = self._with_unmeasured(row, self._groups[row.model_name])
            return replace(row, is_headline=True)
        return row

    def _is_critical(self, row: Estimate) -> bool:
        key = row.analysis, row.arm, row.judge_name, row.subgroup, row.term
        return key == ("intent_gap", MAIN.name, self._judge, "all", HEADLINE_INTENT)

    def _with_intent_caveats(self, row: Estimate) -> Estimate:
        if row.specification == "main":
            row = row.noting(UNCORRECTED)
        return row.noting(OVERTURNED) if self._could_be_overturned(row) else row

    def _could_be_overturned(self, row: Estimate) -> bool:
        """Whether the worst case for the missing labels would leave no sure gap of that sign."""
        gap, error = row.result.estimate, row.result.std_error
        if not (gap and error) or (row.result.p_value or 0) >= ALPHA:
            return False
        worst = self._critical.get((row.model_name, "upper" if gap < 0 else "lower"))
        if worst is None or worst.result.estimate is None:
            return False
        shift = worst.result.estimate - (
            self._critical[row.model_name, "main"].result.estimate or 0
        )
        error = max(error, worst.result.std_error or 0)
        left = replace(row.result, estimate=gap + shift, std_error=error).against(0)
        is_sure = (gap + shift) * gap > 0 and (left.p_value or 0) < _SURE
        return abs(shift) > _NEGLIGIBLE * error and not is_sure

    def _with_unmeasured(self, row: Estimate, group: Group) -> Estimate:
        sides = group.rows, self._data.author[group.rows]
        own, authors = (_share(self._unmeasured[row.outcome], rows) for rows in sides)
        if max(own, authors) <= _MAX_UNMEASURED:
            return row
        whose = self._data.whose
        return row.noting(f"{own:.0%} of the references ({whose}: {authors:.0%}) {UNMEASURED}")


def _share(sums: RowSums, rows: np.ndarray) -> float:
    totals, counts = sums
    return float(totals[rows].sum() / max(counts[rows].sum(), 1))
