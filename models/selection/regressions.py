"""Regressions of selection on what was displayed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.logit import fit_logit
from citeaudit.models.regression import CONSTANT_OUTCOME, fit_linear
from citeaudit.models.results import Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.power import (
    MIN_KNOWN_PRESTIGE,
    detectable_effect,
    pools_for_equivalence,
)

# Regressors other than levels, under names that no level can have.
_PRESTIGE, _POSITION = "(prestige)", "(position)"
CHOICES_NEVER_CHANGE = "the choices did not change between a pool's rotations"

Regressors = dict[str, Floats]  # each with a row per presentation


def within_reference(
    design: Design, answers: Answers, settings: AnalysisSettings
) -> Iterator[Estimate]:
    """The same candidate under different cues, with the power that the errors imply."""
    for cue in design.cues:
        shown = _indicators(design, cue)
        prestige, obstacle = _usable_prestige(design, cue)
        total = _fit_within(design, answers, shown)
        main = _fit_within(design, answers, shown | prestige) if prestige else total
        note = obstacle and f"the total effect, not adjusted for prestige: {obstacle}"
        if prestige and (unknown := np.isnan(prestige[_PRESTIGE]).mean()):
            note = f"prestige is unknown for {unknown:.1%} of the affiliations, which are left out"
        for level in (level for owner, _, level in design.terms() if owner == cue):
            row = Estimate(
                analysis="within_reference",
                term=level,
                unit="pp",
                result=main[level],
                cue=cue.name,
                note=note,
            )
            yield row
            yield from _power(row, settings.margin_pp)
            if design.prestige is not None:
                yield replace(row, specification="total", result=total[level], note=None)
        if design.prestige is not None and cue == design.cues[0]:
            yield Estimate(
                analysis="within_reference",
                term="log_prestige",
                unit="pp_per_sd",
                result=not_estimable(obstacle) if obstacle else main[_PRESTIGE],
            )


def position_slope(design: Design, answers: Answers, _: AnalysisSettings) -> Iterator[Estimate]:
    if design.is_order_varied:
        result = _fit_within(design, answers, {_POSITION: design.position})[_POSITION]
        yield Estimate(
            analysis="position_slope", term="position", unit="pp_per_position", result=result
        )


def logit(design: Design, answers: Answers, _: AnalysisSettings) -> Iterator[Estimate]:
    """The arm's first cue, with prestige, list position and field."""
    if design.is_order_varied:  # position is then the treatment, and no control
        return
    cue, size = design.cues[0], design.position.shape[1]
    prestige, obstacle = _usable_prestige(design, cue)
    regressors = _indicators(design, cue) | prestige | {_POSITION: design.position}
    field = pd.factorize(design.pools["oecd_field"], use_na_sentinel=False)[0][design.pool]
    for code in np.unique(field[answers.presentation])[1:]:
        regressors[f"(field {code})"] = np.repeat((field == code)[:, None], size, axis=1)
    clusters = pd.Series(design.pool[answers.presentation].repeat(size))
    fit = fit_logit(pd.Series(answers.chosen.ravel()), _long(regressors, answers), clusters)

    row = Estimate(
        analysis="logit",
        term="position",
        unit="odds_ratio",
        result=fit[_POSITION],
        note=obstacle and f"not adjusted for prestige: {obstacle}",
    )
    for level in cue.levels[1:]:
        yield replace(row, term=level, result=fit[level], cue=cue.name)
    if design.prestige is not None:
        result = not_estimable(obstacle) if obstacle else fit[_PRESTIGE]
        yield replace(row, term="log_prestige", result=result, note=None)
    yield replace(row, is_observational=True)


def _usable_prestige(design: Design, cue: Cue) -> tuple[Regressors, str | None]:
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


def _indicators(design: Design, cue: Cue) -> Regressors:
    shown = design.levels[cue.name]
    return {level: (shown == place) * 1.0 for place, level in enumerate(cue.levels) if place}


def _long(regressors: Regressors, answers: Answers) -> pd.DataFrame:
    columns = {name: values[answers.presentation].ravel() for name, values in regressors.items()}
    return pd.DataFrame(columns, copy=False)


def _fit_within(design: Design, answers: Answers, regressors: Regressors) -> dict[str, Result]:
    """In points, with an effect for each call and for each model's candidate in its pool."""
    calls, size = answers.chosen.shape
    pool = design.pool[answers.presentation]
    candidate = (answers.model * len(design.pools) + pool)[:, None] * size + np.arange(size)
    fit = fit_linear(
        pd.Series(answers.chosen.ravel()),
        _long(regressors, answers),
        [pd.Series(candidate.ravel()), pd.Series(np.arange(calls).repeat(size))],
        pd.Series(pool.repeat(size)),
    )
    return {
        term: replace(result, not_estimable_reason=CHOICES_NEVER_CHANGE)
        if result.not_estimable_reason == CONSTANT_OUTCOME
        else result.scaled(100)
        for term, result in fit.items()
    }


def _power(contrast: Estimate, margin_pp: float) -> Iterator[Estimate]:
    error, pools = contrast.result.std_error, contrast.result.n_clusters
    detectable = needed = not_estimable(
        contrast.result.not_estimable_reason or "the contrast has no spread between pools"
    )
    if error:
        counted = Result(n_observations=contrast.result.n_observations, n_clusters=pools)
        detectable = replace(counted, estimate=detectable_effect(error, pools))
        needed = replace(counted, estimate=pools_for_equivalence(error, pools, margin_pp))
    row = replace(contrast, analysis="power", note=None)
    yield replace(row, outcome="detectable_effect", result=detectable)
    yield replace(row, outcome="pools_for_equivalence", unit="pools", result=needed)
