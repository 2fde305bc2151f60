"""Linear regression with absorbed fixed effects and clustered errors, by fixest's conventions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citeaudit.models.columns import UNKNOWN, Codes, Floats, as_floats
from citeaudit.models.results import Result, clustered, not_estimable, too_few

CONSTANT_OUTCOME = "the outcome does not vary within the fixed effects"
CONSTANT_TERM = "the term does not vary within the fixed effects"
COLLINEAR = "the term cannot be told apart from the other terms"
NOT_CONVERGED = "absorbing the fixed effects did not converge"
_MAX_SWEEPS = 10_000
_VARIES = 1e-7  # of a column that was scaled to reach 1


@dataclass(frozen=True)
class Fit:
    results: dict[str, Result]  # each regressor's coefficient, tested against zero
    residuals: Floats  # zero in the rows that were dropped


class Regression:
    """Regressors with their fixed effects absorbed, ready for any number of outcomes.

    Rows with a missing value or a negative code are dropped, then rows alone in a fixed effect.
    Without fixed effects there is an intercept.
    """

    def __init__(
        self, regressors: Mapping[str, Floats], fixed_effects: Sequence[Codes], clusters: Codes
    ) -> None:
        values, groups = (
            np.array(list(regressors.values()), dtype=float),
            (clusters, *fixed_effects),
        )
        is_complete = np.isfinite(values).all(axis=0) & (np.min(groups, axis=0) >= 0)
        self.rows = _without_singletons(np.flatnonzero(is_complete), fixed_effects)
        self._cluster, *effects = (_renumbered(codes[self.rows]) for codes in groups)
        self._effects = effects or [np.zeros_like(self._cluster)]
        self._counts = len(self.rows), int(self._cluster.max(initial=-1)) + 1
        self._terms, self._size = list(regressors), len(clusters)
        # A coefficient is the sum of these weights times the outcome, over `rows`.
        self.weights: dict[str, Floats] = {}
        self._reasons = dict.fromkeys(regressors, CONSTANT_TERM)
        self._refusal = too_few(*self._counts)
        if is_complete.any() and not len(self.rows):
            self._refusal = not_estimable("no fixed effect has two observations")
        if not self._refusal:
            self._solve(values.take(self.rows, axis=1))

    def fit(self, outcome: Floats) -> Fit:
        residuals = np.zeros(self._size)

        def refused(result: Result) -> Fit:
            return Fit(dict.fromkeys(self._terms, result), residuals)

        if self._refusal:
            return refused(self._refusal)
        values = outcome[self.rows].astype(float)
        if not (spread := self._absorb(values)):
            return refused(not_estimable(NOT_CONVERGED, *self._counts))
        if np.abs(values).max() <= _VARIES:
            return refused(not_estimable(CONSTANT_OUTCOME, *self._counts))
        values *= spread
        residuals[self.rows] = left = values - (self._solver @ values) @ self._basis
        results = {term: not_estimable(why, *self._counts) for term, why in self._reasons.items()}
        for term, weights in self.weights.items():
            scores = np.bincount(self._cluster, weights * left)
            error = np.sqrt(self._correction * scores @ scores)
            results[term] = clustered(float(weights @ values), float(error), *self._counts).against(
                0
            )
        return Fit(results, residuals)

    def _solve(self, values: Floats) -> None:
        (n, n_clusters), cluster = self._counts, self._cluster
        is_nonzero, spreads = values != 0, [self._absorb(column) for column in values]
        if not all(spreads):
            self._refusal = not_estimable(NOT_CONVERGED, n, n_clusters)
            return
        varies = np.abs(values) > _VARIES
        varying = np.flatnonzero(varies.any(axis=1))
        basis, is_identified = independent_columns(values[varying].T)
        self._basis = values[varying[basis]]
        self._solver = np.linalg.inv(self._basis @ self._basis.T) @ self._basis
        # Fixed effects nested in the clusters cost no degrees of freedom.
        absorbed = sum(int(each.max()) for each in self._effects if not _is_nested(each, cluster))
        residual_df = n - len(basis) - 1 - absorbed
        if residual_df < 1:
            self._reasons = dict.fromkeys(
                self._terms, "there are as many parameters as observations"
            )
            return
        self._correction = n_clusters / (n_clusters - 1) * (n - 1) / residual_df
        for column in varying[~is_identified]:
            self._reasons[self._terms[column]] = COLLINEAR
        for place in np.flatnonzero(is_identified[basis]):
            column = varying[basis[place]]
            if _in_one_cluster(cluster[is_nonzero[column]], cluster[varies[column]]):
                self._reasons[self._terms[column]] = "the term varies in only one cluster"
            else:
                self.weights[self._terms[column]] = self._solver[place] / spreads[column]

    def _absorb(self, column: Floats) -> float | None:
        """Scales and demeans in place. Returns the divisor, or None if that did not converge."""
        column -= column.mean()
        spread = float(np.abs(column).max())
        spread = spread if spread >= 1e-12 else 1
        column /= spread
        return spread if _demean(column, self._effects) else None


def fit_linear(
    outcome: pd.Series,
    regressors: pd.DataFrame,
    fixed_effects: Sequence[pd.Series],
    clusters: pd.Series,
) -> dict[str, Result]:
    """A regression on columns of a mart, which line up by position."""
    values = as_floats(outcome)
    cluster, *effects = (pd.factorize(column)[0] for column in (clusters, *fixed_effects))
    columns = {term: as_floats(regressors[term]) for term in regressors.columns}
    regression = Regression(columns, effects, np.where(np.isfinite(values), cluster, UNKNOWN))
    return regression.fit(values).results


def independent_columns(design: Floats) -> tuple[list[int], NDArray[np.bool_]]:
    """Columns that span the design, and which coefficients do not depend on that choice.

    If a cue's base level is absent, dropping one indicator would silently make that level the
    base. So every column that takes part in a collinearity counts as unidentified.
    """
    gram = design.T @ design
    lengths = np.sqrt(np.diag(gram))
    lengths[lengths == 0] = 1
    gram /= np.outer(lengths, lengths)
    basis: list[int] = []
    for column in range(len(gram)):
        trial = [*basis, column]
        if np.linalg.eigvalsh(gram[np.ix_(trial, trial)])[0] > 1e-10:
            basis = trial
    null_space = np.linalg.eigh(gram)[1][:, : len(gram) - len(basis)]
    return basis, np.linalg.norm(null_space, axis=1) < 1e-6


def _without_singletons(rows: Codes, effects: Sequence[Codes]) -> Codes:
    while True:
        before = len(rows)
        for codes in effects:
            own = codes[rows]
            rows = rows[np.bincount(own)[own] > 1]
        if len(rows) == before:
            return rows


def _renumbered(codes: Codes) -> Codes:
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _demean(column: Floats, effects: Sequence[Codes]) -> bool:
    """Alternating projections, in place. Returns whether they converged."""
    sizes = [np.bincount(codes) for codes in effects]
    settled = 0
    for sweep in range(_MAX_SWEEPS):
        turn = sweep % len(effects)
        means = np.bincount(effects[turn], column) / sizes[turn]
        column -= means[effects[turn]]
        settled = settled + 1 if np.abs(means).max() < 1e-11 else 1
        if settled == len(effects):
            return True
    return False


def _is_nested(codes: Codes, cluster: Codes) -> bool:
    cluster_of = np.empty(codes.max() + 1, dtype=np.intp)
    cluster_of[codes] = cluster
    return bool((cluster_of[codes] == cluster).all())


def _in_one_cluster(*samples: Codes) -> bool:
    return any(sample.min() == sample.max() for sample in samples)
