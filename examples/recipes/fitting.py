"""The three ways in which an estimate gets its error.

A regression has fixed effects, and errors that are clustered by pool. In statsmodels, take the
effects out first and add a constant. Dummies would give the same estimate but too large an error,
because statsmodels counts each as a parameter, although effects within a cluster cost no degree of
freedom.

The bootstrap sums what it needs for each cluster, and computes the statistic on the totals of each
resample. Any seed gives the same error but for simulation noise, which is about 1% with 5,000
draws. To draw citeaudit's very resamples, use the study's seed, and sort the clusters by their
labels as text. A label is the `focal_id`, except where a recipe passes a number.

A ratio of sums over papers has its error in closed form. It is kept together with each paper's
influence on it, so that the difference of two means has the right error too.
"""

import math
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import statsmodels.api as sm

from .choices import LIBRARY
from .warehouse import group_means, numbers, settings


def regress(outcome, regressors, effects, pools):
    """An estimate is the sum of its `weights` times the outcome, over `rows`."""
    data = pd.DataFrame({"y": outcome, **regressors}).astype(float).reset_index(drop=True)
    rows, size = np.flatnonzero(data.notna().all(axis=1)), None
    while size != (size := len(rows)):  # drop the rows that are alone in an effect
        for effect in effects:
            rows = rows[np.bincount(effect[rows])[effect[rows]] > 1]
    data, effects, pools = data.iloc[rows], [each[rows] for each in effects], pools[rows]
    within = pd.DataFrame({name: absorbed(data[name].to_numpy(), effects) for name in data})
    y = within.pop("y")
    x = within.loc[:, within.abs().max() > 1e-8]
    x = x.loc[:, abs(np.diag(np.linalg.qr(x, mode="r"))) > 1e-6]  # without collinear controls
    if LIBRARY == "pyfixest":
        import pyfixest

        groups = {f"effect_{n}": each for n, each in enumerate(effects)}
        terms = {name: f"x{n}" for n, name in enumerate(x)}
        fit = pyfixest.feols(
            f"y ~ {' + '.join(terms.values())} | {' + '.join(groups)}",
            data.rename(columns=terms).assign(pool=pools, **groups),
            vcov={"CRV1": "pool"},
            fixef_tol=1e-10,
        )
        estimates, errors = fit.coef(), fit.se()
    else:
        fit = sm.OLS(y, x.assign(_one=1)).fit(cov_type="cluster", cov_kwds={"groups": pools})
        estimates, errors = fit.params, fit.bse
    return SimpleNamespace(
        results=dict(zip(x, zip(estimates, errors, strict=False), strict=False)),
        rows=rows,
        weights=dict(zip(x, np.linalg.pinv(x), strict=False)),
        residuals=y.to_numpy() - x.to_numpy() @ estimates.to_numpy()[: x.shape[1]],
    )


def absorbed(values, effects):
    while True:
        before = values
        for effect in effects:
            values = values - group_means(values, effect)
        if abs(values - before).max() < 1e-12 * max(abs(values).max(), 1):
            return values


@cache
def resamples(clusters):
    """How often each cluster is picked: once each in the first row, then a row for each draw."""
    picks = np.random.default_rng(settings.seed).integers(clusters, size=(settings.draws, clusters))
    return np.vstack([np.ones(clusters), *(np.bincount(row, minlength=clusters) for row in picks)])


def resampled(clusters, *columns):
    """Each column's totals, and the number of clusters."""
    labels, cluster = np.unique(np.asarray(clusters).astype(str), return_inverse=True)
    sums = np.array([np.bincount(cluster, each) for each in columns])
    return sums @ resamples(len(labels)).T, len(labels)


def bootstrap(statistic, clusters, *columns):
    totals, count = resampled(clusters, *columns)
    estimate, *draws = statistic(*totals)
    variance = np.var(np.compress(np.isfinite(draws), draws), ddof=1)
    return estimate, math.sqrt(variance * count / (count - 1))


def bootstrap_mean(values, clusters):
    known = np.isfinite(values := numbers(values))
    return bootstrap(np.divide, np.asarray(clusters)[known], values[known], np.ones(known.sum()))


def ratio(papers, totals, counts, size):
    """The estimate, followed by the influence of each of `size` papers."""
    totals, counts = np.bincount(papers, totals, size), np.bincount(papers, counts, size)
    estimate, leverage, n = totals.sum() / counts.sum(), counts / counts.sum(), np.sum(counts > 0)
    influence = (totals - estimate * counts) / counts.sum()
    is_even = 1 / (leverage @ leverage) >= 0.8 * n
    return np.append(
        estimate, influence * (np.sqrt(n / (n - 1)) if is_even else 1 / (1 - leverage))
    )


def result(mean, unit=None):
    estimate, error = mean[0], np.linalg.norm(mean[1:])
    if unit in ("ratio", "geometric_mean"):  # these were computed in logs
        return math.exp(estimate), math.exp(estimate) * error
    return estimate, error
