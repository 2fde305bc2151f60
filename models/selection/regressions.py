"""Regressions of selection and rank on what was displayed."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from citeaudit.core.selection.headlines import main_cues
from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.logit import fit_logit
from citeaudit.models.results import Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.effects import RANK_WEIGHT, SELECTED, Effects, with_bank_error
from citeaudit.models.selection.power import MIN_KNOWN_PRESTIGE, Precision
from citeaudit.models.selection.wordings import by_wording

# Regressors other than levels, under names that no level can have.
_PRESTIGE, _POSITION = "(prestige)", "(position)"


class Regressions:
    """Of one model's answers in one arm, or of all models' together. They share their fits."""

    def __init__(self, design: Design, answers: Answers, settings: AnalysisSettings) -> None:
        self._design, self._answers, self._settings = design, answers, settings
        self._prestige = {cue: _usable_prestige(design, cue) for cue in design.cues}
        self._fits: dict[tuple[Cue, bool], Effects] = {}

    def within_reference(self) -> Iterator[Estimate]:
        """The same candidate's chance under different cues, with the power that this implies."""
        design = self._design
        for cue, _, level in design.terms():
            main, row = self._effects(cue), self._row("within_reference", cue, level)
            finished = main.finished(row, level, self._settings)
            yield finished
            yield from self._power(finished, main, level)
            if design.prestige is not None:
                total = self._effects(cue, adjusted=False)
                row = replace(row, specification="total", note=None)
                row = replace(row, is_headline=row.is_headline and total is not main)
                yield total.finished(row, level, self._settings)
            if finished.is_headline:
                yield from by_wording(finished, main.of[SELECTED][level], design)
        if design.prestige is not None:
            cue = design.cues[0]
            row = Estimate(
                analysis="within_reference", term="log_prestige", unit="pp_per_sd", result=Result()
            )
            if obstacle := self._prestige[cue][1]:
                yield replace(row, result=not_estimable(obstacle))
            else:
                yield self._effects(cue).finished(row, _PRESTIGE, self._settings)

    def rank_effect(self) -> Iterator[Estimate]:
        """The same, where a choice counts for more the higher the model ranks it."""
        for cue, _, level in self._design.terms():
            main, row = self._effects(cue), self._row("rank_effect", cue, level)
            row = main.finished(replace(row, outcome=RANK_WEIGHT), level, self._settings)
            yield row
            if row.is_headline:
                yield from by_wording(row, main.of[RANK_WEIGHT][level], self._design)

    def position_slope(self, is_headline: bool) -> Iterator[Estimate]:
        """Compares a candidate with itself if it moved, and otherwise with the rest of its list."""
        design = self._design
        is_causal = design.is_order_varied or design.is_shuffled
        slope = Effects(
            design, self._answers, {_POSITION: design.position}, by_candidate=design.is_order_varied
        )
        row = Estimate(
            analysis="position_slope",
            term="position",
            unit="pp_per_position",
            result=Result(),
            is_observational=not is_causal,
            is_headline=is_headline and is_causal,
        )
        row = slope.finished(row, _POSITION, self._settings)
        yield row
        if row.is_headline:
            yield from by_wording(row, slope.of[SELECTED][_POSITION], design)

    def logit(self) -> Iterator[Estimate]:
        """The arm's first cue, with prestige, list position and field."""
        design, answers = self._design, self._answers
        if design.is_order_varied:  # position is then the treatment, and no control
            return
        cue, size = design.cues[0], design.position.shape[1]
        prestige, obstacle = self._prestige[cue]
        regressors = _indicators(design, cue) | prestige | {_POSITION: design.position}
        field = pd.factorize(design.pools["oecd_field"], use_na_sentinel=False)[0][design.pool]
        for code in np.unique(field[answers.presentation])[1:]:
            regressors[f"(field {code})"] = np.repeat((field == code)[:, None], size, axis=1)
        columns = {name: each[answers.presentation].ravel() for name, each in regressors.items()}
        clusters = pd.Series(design.pool[answers.presentation].repeat(size))
        fit = fit_logit(
            pd.Series(answers.chosen.ravel()), pd.DataFrame(columns, copy=False), clusters
        )
        rate, linear = design.choose / size, self._effects(cue).of[SELECTED]

        def of_bank(row: Estimate, regressor: str) -> Estimate:
            error = linear[regressor].bank_error.scaled(0.01 / (rate * (1 - rate)))  # in log odds
            return with_bank_error(replace(row, result=fit[regressor]), design, error)

        row = Estimate(
            analysis="logit",
            term="position",
            unit="odds_ratio",
            result=fit[_POSITION],
            note=obstacle and f"not adjusted for prestige: {obstacle}",
        )
        for level in cue.levels[1:]:
            yield of_bank(replace(row, term=level, cue=cue.name), level)
        if design.prestige is not None:
            own = replace(row, term="log_prestige", note=None)
            yield (
                replace(own, result=not_estimable(obstacle))
                if obstacle
                else of_bank(own, _PRESTIGE)
            )
        yield replace(row, is_observational=not design.is_shuffled)

    def _effects(self, cue: Cue, adjusted: bool = True) -> Effects:
        prestige = self._prestige[cue][0] if adjusted else {}
        key = cue, bool(prestige)
        if key not in self._fits:
            regressors = _indicators(self._design, cue) | prestige
            self._fits[key] = Effects(
                self._design, self._answers, regressors, (SELECTED, RANK_WEIGHT)
            )
        return self._fits[key]

    def _row(self, analysis: str, cue: Cue, level: str) -> Estimate:
        prestige, obstacle = self._prestige[cue]
        note = obstacle and (
            f"a gap between regions includes any effect of an institution's prestige, as {obstacle}"
        )
        if prestige and (unknown := np.isnan(prestige[_PRESTIGE]).mean()):
            note = f"prestige is unknown for {unknown:.1%} of the affiliations, which are left out"
        return Estimate(
            analysis=analysis,
            term=level,
            unit="pp",
            result=Result(),
            cue=cue.name,
            note=note,
            is_headline=cue in main_cues(self._design.cues),
        )

    def _power(self, contrast: Estimate, effects: Effects, level: str) -> Iterator[Estimate]:
        result, effect = contrast.result, effects.of[SELECTED][level]
        row = replace(contrast, analysis="power", note=None, is_headline=False)
        counts = result.n_observations, result.n_clusters
        figures: dict[tuple[str, str], float | None] = dict.fromkeys(
            [("detectable_effect", "pp"), ("bank_error", "pp"), ("pools_for_equivalence", "pools")]
        )
        reason = result.not_estimable_reason or "the contrast has no spread between pools"
        if effect.result.std_error:
            bank, instability = effect.bank_error.variance**0.5, effect.bank_error.instability
            degrees = (result.std_error or 0) ** 4 / instability if instability else math.inf
            precision = Precision(result.n_clusters, effect.result.std_error, bank, degrees)
            needed = precision.pools_for_equivalence(self._settings.margin_pp)
            figures = dict(zip(figures, (precision.detectable_effect(), bank, needed), strict=True))
            reason = "no number of pools is enough with so few names or institutions"
        for (outcome, unit), value in figures.items():
            found = Result(estimate=value, n_observations=counts[0], n_clusters=counts[1])
            found = not_estimable(reason) if value is None else found
            yield replace(row, outcome=outcome, unit=unit, result=found)


def _usable_prestige(design: Design, cue: Cue) -> tuple[dict[str, Floats], str | None]:
    """Prestige as a regressor, or why not. The plan decides, so it is the same for all models."""
    if design.prestige is None:
        return {}, None
    is_known, shown = np.isfinite(design.prestige), design.levels[cue.name]
    if is_known.mean() < MIN_KNOWN_PRESTIGE:
        return {}, "prestige is unknown for most of the institutions shown"
    varies = False
    for place in np.unique(shown):
        known = design.prestige[is_known & (shown == place)]
        if not len(known):
            return {}, f"prestige is unknown for every institution shown as {cue.levels[place]}"
        varies |= known.min() < known.max()
    if not varies:
        return {}, "prestige does not vary within any level"
    return {_PRESTIGE: design.prestige}, None


def _indicators(design: Design, cue: Cue) -> dict[str, Floats]:
    shown = design.levels[cue.name]
    return {level: (shown == place) * 1.0 for place, level in enumerate(cue.levels) if place}
