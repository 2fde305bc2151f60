"""Linear regression with absorbed fixed effects and clustered errors, by fixest's conventions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from statsmodels.regression.linear_model import OLS

from citeaudit.models.columns import Codes, Floats, as_floats
from citeaudit.models.results import Result, clustered, not_estimable, too_few

CONSTANT_OUTCOME = "the outcome does not vary within the fixed effects"
CONSTANT_TERM = "the term does not vary within the fixed effects"
COLLINEAR = "the term cannot be told apart from the other terms"
_MAX_SWEEPS = 10_000


def fit_linear(
    outcome: pd.Series,
    regressors: pd.DataFrame,
    fixed_effects: Sequence[pd.Series],
    clusters: pd.Series,
) -> dict[str, Result]:
    """Each regressor's coefficient, tested against zero. The arguments line up by position.

    Rows with a missing value are dropped, then rows alone in a fixed effect. Without fixed
    effects there is an intercept.
    """
    terms = list(regressors.columns)
    values = np.vstack([as_floats(outcome), *(as_floats(regressors[term]) for term in terms)])
    groups = [pd.factorize(column)[0] for column in (clusters, *fixed_effects)]
    is_complete = np.isfinite(values).all(axis=0) & (np.min(groups, axis=0) >= 0)
    rows = _without_singletons(np.flatnonzero(is_complete), groups[1:])
    cluster, *effects = (_renumbered(codes[rows]) for codes in groups)
    effects = effects or [np.zeros_like(cluster)]
    n, n_clusters = len(rows), int(cluster.max(initial=-1)) + 1
    if is_complete.any() and not n:
        return dict.fromkeys(terms, not_estimable("no fixed effect has two observations"))
    if shortfall := too_few(n, n_clusters):
        return dict.fromkeys(terms, shortfall)

    def refused(reason: str) -> dict[str, Result]:
        return dict.fromkeys(terms, not_estimable(reason, n, n_clusters))

    values = values.take(rows, axis=1)
    is_nonzero = values[1:] != 0
    values -= values.mean(axis=1, keepdims=True)
    spread = np.abs(values).max(axis=1)
    spread[spread < 1e-12] = 1
    values /= spread[:, None]
    if not all(_demean(column, effects) for column in values):
        return refused("absorbing the fixed effects did not converge")
    varies = np.abs(values) > 1e-7
    if not varies[0].any():
        return refused(CONSTANT_OUTCOME)

    results = refused(CONSTANT_TERM)
    varying = np.flatnonzero(varies[1:].any(axis=1))
    if not len(varying):
        return results
    basis, is_identified = independent_columns(values[1:][varying].T)
    kept = varying[basis]
    # Fixed effects nested in the clusters cost no degrees of freedom.
    absorbed = sum(int(codes.max()) for codes in effects if not _is_nested(codes, cluster))
    residual_df = n - len(kept) - 1 - absorbed
    if residual_df < 1:
        return refused("there are as many parameters as observations")
    fit = OLS(values[0], values[1:][kept].T, hasconst=False).fit(
        cov_type="cluster", cov_kwds={"groups": cluster, "use_correction": False}
    )
    correction = n_clusters / (n_clusters - 1) * (n - 1) / residual_df
    errors = np.sqrt(np.abs(np.diag(fit.cov_params())) * correction)

    for column in varying[~is_identified]:
        results[terms[column]] = not_estimable(COLLINEAR, n, n_clusters)
    for place in np.flatnonzero(is_identified[basis]):
        column = kept[place]
        if _in_one_cluster(cluster[is_nonzero[column]], cluster[varies[1 + column]]):
            result = not_estimable("the term varies in only one cluster", n, n_clusters)
        else:
            result = clustered(fit.params[place], errors[place], n, n_clusters).against(0)
        results[terms[column]] = result.scaled(float(spread[0] / spread[1 + column]))
    return results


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
