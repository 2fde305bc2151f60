"""Logistic regression with clustered errors."""

import warnings

import numpy as np
import pandas as pd

from citeaudit.models.columns import as_floats
from citeaudit.models.regression import COLLINEAR, independent_columns
from citeaudit.models.results import Result, clustered, not_estimable, too_few

SEPARATION = "separation: the terms predict some outcomes perfectly"
_MAX_STEPS = 15  # Newton's method needs about five, and never settles under separation


def fit_logit(
    outcome: pd.Series, regressors: pd.DataFrame, clusters: pd.Series
) -> dict[str, Result]:
    """Each regressor's log odds ratio, tested against zero, in a model with an intercept."""
    terms = list(regressors.columns)
    values = np.vstack([as_floats(outcome), *(as_floats(regressors[term]) for term in terms)])
    is_complete = np.isfinite(values).all(axis=0) & clusters.notna().to_numpy()
    cluster, names = pd.factorize(clusters[is_complete])
    n, n_clusters = len(cluster), len(names)
    if shortfall := too_few(n, n_clusters):
        return dict.fromkeys(terms, shortfall)

    def refused(reason: str) -> dict[str, Result]:
        return dict.fromkeys(terms, not_estimable(reason, n, n_clusters))

    values = values.compress(is_complete, axis=1)
    chosen, rate = values[0].copy(), values[0].mean()
    if rate in (0, 1):
        return refused("the outcome does not vary")
    values[0] = 1  # the intercept takes the outcome's row
    basis, is_identified = independent_columns(values.T)
    start = np.zeros(len(basis))
    start[0] = np.log(rate / (1 - rate))
    from statsmodels.discrete.discrete_model import Logit  # `plan` should not wait for it

    model = Logit(chosen, values[basis].T, hasconst=True, check_rank=False)
    # Separation shows as overflow and convergence warnings, or as a singular Hessian.
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = model.fit(
                start,
                maxiter=_MAX_STEPS,
                disp=False,
                cov_type="cluster",
                cov_kwds={"groups": cluster},
            )
        except np.linalg.LinAlgError:
            return refused(SEPARATION)
    if not (fit.mle_retvals["converged"] and np.isfinite(fit.params).all()):
        return refused(SEPARATION)

    results = refused(COLLINEAR)
    errors = np.sqrt(np.abs(np.diag(fit.cov_params())))
    for place, column in enumerate(basis):
        if column and is_identified[column]:
            result = clustered(fit.params[place], errors[place], n, n_clusters)
            results[terms[column - 1]] = result.against(0)
    return results
