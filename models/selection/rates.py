"""Unadjusted comparisons of how often each level of a cue is selected."""

from collections.abc import Hashable, Iterator, Mapping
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

TIED_TO_POSITION = (
    "the design ties this level to list position, so a taste for position moves this number; "
    "see within_reference"
)
NEVER_SHOWN = "no answered prompt showed this level"


def selection_rates(
    design: Design, answers: Answers, settings: AnalysisSettings
) -> Iterator[Estimate]:
    for cue, place, level in design.terms(with_base=True):
        sums = level_sums(design, cue, place, answers.presentation, answers.chosen)
        note = TIED_TO_POSITION if is_tied_to_position(design, cue, place) else None
        ratio = rate_ratio(design, sums, settings).against(1)
        row = Estimate(
            analysis="srr", term=level, unit="ratio", result=ratio, cue=cue.name, note=note
        )
        yield row
        if not place:
            continue
        gap = nsd = ratio
        if ratio.estimate is not None:
            gap = rate_gap(sums, settings)
            nsd = bootstrap(sums, _normalised_difference, settings, _offered(sums))
        yield replace(row, analysis="nsd", unit="normalised_difference", result=nsd.against(0))
        yield replace(row, analysis="selection_gap", unit="pp", result=gap.against(0), ci_level=0.9)


def invalid_bounds(
    design: Design, answers: Answers, settings: AnalysisSettings
) -> Iterator[Estimate]:
    """The gap if every invalid answer had gone as far as it could against a level, or for it."""
    presentation = np.concatenate([answers.presentation, answers.invalid])
    for cue, place, level in design.terms():
        shown = design.levels[cue.name][answers.invalid]
        favour = (shown == place).astype(int) - (shown == 0)
        for specification, sign in (("lower", 1), ("upper", -1)):
            supposed = (sign * favour).argsort(axis=1).argsort(axis=1) < design.choose
            chosen = np.vstack([answers.chosen, supposed])
            yield Estimate(
                analysis="invalid_bounds",
                specification=specification,
                term=level,
                unit="pp",
                result=rate_gap(level_sums(design, cue, place, presentation, chosen), settings),
                cue=cue.name,
                ci_level=0.9,
            )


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


def rate_ratio(design: Design, sums: pd.DataFrame, settings: AnalysisSettings) -> Result:
    """Share of the selections over share of the pool: the level's rate over the overall rate."""
    offering = sums[sums["offered"] > 0]
    if offering.empty and not sums.empty:
        return not_estimable(NEVER_SHOWN)
    per_selection = design.position.shape[1] / design.choose
    return bootstrap(
        offering,
        lambda t: t["total"] * per_selection / t["offered"],
        settings,
        offering["offered"].sum(),
    )


def rate_gap(sums: pd.DataFrame, settings: AnalysisSettings) -> Result:
    """The level's rate less the base level's, in points."""

    def gap(t: Mapping[Hashable, Floats]) -> Floats:
        return 100 * (t["total"] / t["offered"] - t["base_total"] / t["base_offered"])

    return bootstrap(sums, gap, settings, _offered(sums))


def is_tied_to_position(design: Design, cue: Cue, place: int) -> bool:
    """Whether a level's mean position is more than a tenth of the list away from the middle."""
    positions = design.position[design.levels[cue.name] == place]
    size = design.position.shape[1]
    if design.is_order_varied or not len(positions):
        return False
    return bool(abs(positions.mean() - (size + 1) / 2) > size / 10)


def _normalised_difference(t: Mapping[Hashable, Floats]) -> Floats:
    rate, base_rate = t["total"] / t["offered"], t["base_total"] / t["base_offered"]
    return (base_rate - rate) / (base_rate + rate)


def _offered(sums: pd.DataFrame) -> int:
    return int(sums["offered"].sum() + sums["base_offered"].sum())
