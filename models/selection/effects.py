"""The linear regressions of one set of answers on what was displayed, with their full errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Codes, Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.regression import CONSTANT_OUTCOME, Regression
from citeaudit.models.results import Result
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.caveats import allowing_for_few_pools, is_decisive, with_bounds
from citeaudit.models.selection.stimuli import ONE_EACH, BankError, Tastes

SELECTED, RANK_WEIGHT = "is_selected", "rank_weight"
CHOICES_NEVER_CHANGE = "the choices did not change between a pool's rotations"

Regressors = Mapping[str, Floats]  # each with a row per presentation


def worth_by_rank(outcome: str, choose: int) -> Floats:
    """An outcome in points, from rank 0 (not chosen) to the last. Both have the same total."""
    worth = 1 / np.arange(1, choose + 1) if outcome == RANK_WEIGHT else np.ones(choose)
    return np.append(0, 100 * choose * worth / worth.sum())


@dataclass(frozen=True)
class Effect:
    """One coefficient. Its error is clustered by pool, and does not hold `bank_error` yet."""

    result: Result
    bank_error: BankError = field(default_factory=BankError)
    influence: Floats | None = None  # what each pool adds to the error
    share: Floats | None = None  # each pool's share of the information


class Effects:
    """With an effect for each call and, if asked, for each model's candidate in its pool."""

    def __init__(
        self,
        design: Design,
        answers: Answers,
        regressors: Regressors,
        outcomes: Sequence[str] = (SELECTED,),
        by_candidate: bool = True,
    ) -> None:
        self._design, self._answers = design, answers
        self._regressors, self._by_candidate = regressors, by_candidate
        # A regression is large, so all its outcomes are fitted now and only the results are kept.
        regression = self._regression(answers.model, answers.presentation)
        self.of = {outcome: self._fit(regression, outcome) for outcome in outcomes}

    def finished(self, row: Estimate, regressor: str, settings: AnalysisSettings) -> Estimate:
        """`row` with this regressor's effect on its outcome, and with every caveat."""
        effect = self.of[row.outcome][regressor]
        row = replace(row, result=effect.result)
        if effect.influence is None:
            return row
        row = allowing_for_few_pools(row, effect.influence)
        row = with_bank_error(row, self._design, effect.bank_error)
        invalid, margin = len(self._answers.invalid), settings.margin_pp * (row.unit == "pp")
        if invalid and is_decisive(row.result, margin):
            row = with_bounds(row, self._bounds[row.outcome, regressor], invalid, margin)
        return row

    def _fit(self, regression: Regression, outcome: str) -> dict[str, Effect]:
        design, answers = self._design, self._answers
        fit = regression.fit(answers.worth(worth_by_rank(outcome, design.choose)).ravel())
        effects = {
            term: Effect(replace(result, not_estimable_reason=CHOICES_NEVER_CHANGE))
            if result.not_estimable_reason == CONSTANT_OUTCOME
            else Effect(result)
            for term, result in fit.results.items()
        }
        size = design.position.shape[1]
        cell = (answers.presentation[:, None] * size + np.arange(size)).ravel()[regression.rows]
        pool, residuals = design.pool[cell // size], fit.residuals[regression.rows]
        tastes = None
        if self._by_candidate and len(cell):
            candidate = _candidates(design, answers.model, answers.presentation)[regression.rows]
            tastes = _tastes(design, cell, candidate, residuals)
        for term, weights in regression.weights.items():
            if fit.results[term].estimate is not None:
                effects[term] = Effect(
                    fit.results[term],
                    tastes.error_of(_by_cell(design, cell, weights)) if tastes else BankError(),
                    np.bincount(pool, weights * residuals, len(design.pools)).astype(float),
                    np.bincount(pool, weights**2, len(design.pools)) / (weights @ weights),
                )
        return effects

    @cached_property
    def _bounds(self) -> dict[tuple[str, str], tuple[float, float]]:
        """By outcome and regressor, over all that the invalid answers could have been.

        The design fixes each cell's weight, so the extremes rank the cells by that weight.
        """
        answers, choose, bounds = self._answers, self._design.choose, {}
        calls = np.append(answers.presentation, answers.invalid)
        regression = self._regression(np.append(answers.model, answers.invalid_model), calls)
        for regressor, kept in regression.weights.items():
            weights = np.zeros((len(calls), self._design.position.shape[1]))
            weights.ravel()[regression.rows] = kept
            valid, lost = np.split(weights, [len(answers.rank)])
            for outcome in self.of:
                worth = worth_by_rank(outcome, choose)
                low, high = np.sum(valid * answers.worth(worth)) + answers.extremes(lost, worth)
                bounds[outcome, regressor] = float(low), float(high)
        return bounds

    def _regression(self, model: Codes, presentation: Codes) -> Regression:
        design, size = self._design, self._design.position.shape[1]
        effects = [_candidates(design, model, presentation)] if self._by_candidate else []
        return Regression(
            {name: values[presentation].ravel() for name, values in self._regressors.items()},
            [*effects, np.arange(len(presentation)).repeat(size)],
            design.pool[presentation].repeat(size),
        )


def tastes_in(
    design: Design, model: Codes, presentation: Codes, outcome: NDArray[np.generic]
) -> Tastes | None:
    """Those that show in any outcome with a row per call, at each candidate's own level."""
    if not len(presentation):
        return None
    size, candidate = design.position.shape[1], _candidates(design, model, presentation)
    values = outcome - outcome.mean(axis=1, keepdims=True)
    means = np.bincount(candidate, values.ravel())[candidate] / np.bincount(candidate)[candidate]
    cell = (presentation[:, None] * size + np.arange(size)).ravel()
    return _tastes(design, cell, candidate, values.ravel() - means)


def with_bank_error(row: Estimate, design: Design, error: BankError) -> Estimate:
    row = replace(row, result=error.added_to(row.result))
    if design.stimuli and design.stimuli.sizes.max() == 1:
        return replace(row, withheld_reason=ONE_EACH)
    return row


def _tastes(design: Design, cell: Codes, candidate: Codes, residuals: Floats) -> Tastes | None:
    if design.stimuli is None:
        return None
    # The fixed effects of a cell's candidate and call absorb part of any taste that it shows.
    left = (1 - 1 / np.bincount(candidate)[candidate]) * (1 - 1 / design.position.shape[1])
    return design.stimuli.tastes(_by_cell(design, cell, residuals), _by_cell(design, cell, left))


def _by_cell(design: Design, cell: Codes, values: Floats) -> Floats:
    """Sums over the models that saw each cell."""
    return np.asarray(np.bincount(cell, values, design.position.size), dtype=float)


def _candidates(design: Design, model: Codes, presentation: Codes) -> Codes:
    size, pool = design.position.shape[1], design.pool[presentation]
    return np.ravel((model * len(design.pools) + pool)[:, None] * size + np.arange(size))
