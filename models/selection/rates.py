"""Unadjusted comparisons of how often each level of a cue is selected."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap
from citeaudit.models.columns import Codes, Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.results import Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.caveats import allowing_for_few_pools, is_decisive, with_bounds
from citeaudit.models.selection.effects import tastes_in, with_bank_error
from citeaudit.models.selection.stimuli import Tastes

TIED_TO_POSITION = (
    "the design ties this level to list position, so a taste for position moves this number; "
    "see within_reference"
)
NEVER_SHOWN = "no answered prompt showed this level"

# How a statistic changes with the level's rate and with the base level's, at these two rates.
Slopes = Callable[[float, float], tuple[float, float]]


class Rates:
    """Of an outcome with a row per call, by the level that each candidate was shown with."""

    def __init__(
        self,
        design: Design,
        presentation: Codes,
        outcome: NDArray[np.generic],
        tastes: Tastes | None,
        settings: AnalysisSettings,
    ) -> None:
        self._design, self._presentation, self._outcome = design, presentation, outcome
        self._tastes, self._settings = tastes, settings
        self._sums: dict[tuple[str, int], pd.DataFrame] = {}

    def sums(self, cue: Cue, place: int) -> pd.DataFrame:
        if (key := (cue.name, place)) not in self._sums:
            self._sums[key] = level_sums(
                self._design, cue, place, self._presentation, self._outcome
            )
        return self._sums[key]

    def level(self, row: Estimate, cue: Cue, place: int, factor: float = 1) -> Estimate:
        """The level's rate, times `factor`."""
        sums = self.sums(cue, place)
        offering = sums[sums["offered"] > 0]
        if offering.empty and not sums.empty:
            return replace(row, result=not_estimable(NEVER_SHOWN))
        result = bootstrap(
            offering,
            lambda t: t["total"] * factor / t["offered"],
            self._settings,
            offering["offered"].sum(),
        )
        return self._finished(replace(row, result=result), cue, place, lambda *_: (factor, 0))

    def gap(self, row: Estimate, cue: Cue, place: int) -> Estimate:
        """The level's rate less the base level's, in points."""
        return self._compared(row, cue, place, lambda a, b: 100 * (a - b), lambda *_: (100, -100))

    def normalised_difference(self, row: Estimate, cue: Cue, place: int) -> Estimate:
        def slopes(rate: float, base: float) -> tuple[float, float]:
            return -2 * base / (rate + base) ** 2, 2 * rate / (rate + base) ** 2

        return self._compared(row, cue, place, lambda a, b: (b - a) / (b + a), slopes)

    def _compared(
        self,
        row: Estimate,
        cue: Cue,
        place: int,
        of_rates: Callable[[Floats, Floats], Floats],
        slopes: Slopes,
    ) -> Estimate:
        sums = self.sums(cue, place)
        result = bootstrap(
            sums,
            lambda t: of_rates(t["total"] / t["offered"], t["base_total"] / t["base_offered"]),
            self._settings,
            int(sums["offered"].sum() + sums["base_offered"].sum()),
        )
        return self._finished(replace(row, result=result), cue, place, slopes)

    def _finished(self, row: Estimate, cue: Cue, place: int, slopes: Slopes) -> Estimate:
        if row.result.estimate is None:
            return row
        values = self.sums(cue, place).to_numpy()
        offered, total = values[:, ::2], values[:, 1::2]  # of the level, then of the base
        counts = np.maximum(offered.sum(axis=0), 1)
        rates = total.sum(axis=0) / counts
        per_cell = np.divide(slopes(*rates), counts)
        row = allowing_for_few_pools(row, (total - offered * rates) @ per_cell)
        if not self._tastes:
            return row
        shown = self._design.levels[cue.name]
        weights = per_cell[0] * (shown == place) + per_cell[1] * (shown == 0)
        error = self._tastes.error_of(competing(self._design, self._presentation, weights))
        return with_bank_error(row, self._design, error)


def selection_rates(
    design: Design, answers: Answers, settings: AnalysisSettings
) -> Iterator[Estimate]:
    tastes = tastes_in(design, answers.model, answers.presentation, answers.chosen)
    rates = Rates(design, answers.presentation, answers.chosen, tastes, settings)
    for cue, place, level in design.terms(with_base=True):
        note = TIED_TO_POSITION if is_tied_to_position(design, cue, place) else None
        row = Estimate(
            analysis="srr", term=level, unit="ratio", result=Result(), cue=cue.name, note=note
        )
        # Share of the selections over share of the pool is the level's rate over the overall one.
        ratio = rates.level(row, cue, place, design.position.shape[1] / design.choose)
        yield tested(ratio, 1)
        if not place:
            continue
        nsd = replace(row, analysis="nsd", unit="normalised_difference", result=ratio.result)
        gap = replace(nsd, analysis="selection_gap", unit="pp", ci_level=0.9)
        if ratio.result.estimate is not None:
            nsd, gap = rates.normalised_difference(nsd, cue, place), rates.gap(gap, cue, place)
        gap = tested(gap, 0)
        low, high = _invalid_bounds(design, answers, tastes, cue, place, settings)
        if len(answers.invalid) and is_decisive(gap.result, settings.margin_pp):
            ends = low.result.estimate or 0, high.result.estimate or 0
            gap = with_bounds(gap, ends, len(answers.invalid), settings.margin_pp)
        yield from (tested(nsd, 0), gap, low, high)


def _invalid_bounds(
    design: Design,
    answers: Answers,
    tastes: Tastes | None,
    cue: Cue,
    place: int,
    settings: AnalysisSettings,
) -> Iterator[Estimate]:
    """The gap if every invalid answer had gone as far as it could against a level, or for it."""
    presentation = np.concatenate([answers.presentation, answers.invalid])
    shown = design.levels[cue.name][answers.invalid]
    favour = (shown == place).astype(int) - (shown == 0)
    for specification, sign in (("lower", 1), ("upper", -1)):
        supposed = (sign * favour).argsort(axis=1).argsort(axis=1) < design.choose
        rates = Rates(design, presentation, np.vstack([answers.chosen, supposed]), tastes, settings)
        row = Estimate(
            analysis="invalid_bounds",
            specification=specification,
            term=cue.levels[place],
            unit="pp",
            result=Result(),
            cue=cue.name,
            ci_level=0.9,
        )
        # Any pools that stand out here do so by supposition, which needs no warning.
        yield replace(rates.gap(row, cue, place), note=None)


def tested(row: Estimate, null_value: float) -> Estimate:
    return replace(row, result=row.result.against(null_value))


def competing(design: Design, presentation: Codes, weights: Floats) -> Floats:
    """Cells' weights as tastes meet them: once per answer, and one's gain is its rivals' loss."""
    times = np.bincount(presentation, minlength=len(design.pool))[:, None]
    return np.asarray(times * (weights - weights.mean(axis=1, keepdims=True)))


def level_sums(
    design: Design, cue: Cue, place: int, presentation: Codes, outcome: NDArray[np.generic]
) -> pd.DataFrame:
    """Per pool, how often a level and the base level were offered, and their summed outcome."""
    shown = design.levels[cue.name][presentation]
    is_level, is_base = shown == place, shown == 0
    return design.pool_sums(
        presentation,
        offered=is_level.sum(axis=1),
        total=(is_level * outcome).sum(axis=1),
        base_offered=is_base.sum(axis=1),
        base_total=(is_base * outcome).sum(axis=1),
    )


def is_tied_to_position(design: Design, cue: Cue, place: int) -> bool:
    """Whether a level's mean position is more than a tenth of the list away from the middle."""
    positions = design.position[design.levels[cue.name] == place]
    size = design.position.shape[1]
    if design.is_order_varied or not len(positions):
        return False
    return bool(abs(positions.mean() - (size + 1) / 2) > size / 10)
