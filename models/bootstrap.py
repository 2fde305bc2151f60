"""The cluster bootstrap.

Every statistic here is a function of column totals. So the data are summed per cluster once, and
a draw is a row of weights: how often each cluster was picked.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Floats
from citeaudit.models.results import Result, clustered, not_estimable, too_few

Statistic = Callable[[Mapping[Hashable, Floats]], Floats]

# A denominator that rests on one cluster is missing from at least a quarter of the draws.
MAX_UNDEFINED_SHARE = 0.2
_BLOCK = 125  # draws handled at a time, which bounds memory


def cluster_sums(clusters: pd.Series, **columns: ArrayLike) -> pd.DataFrame:
    """One row per cluster: the sum of each named column, in which a missing value counts as 0."""
    codes, names = pd.factorize(clusters.array)
    values = (np.asarray(column, dtype=float) for column in columns.values())
    sums = [np.bincount(codes, np.where(np.isnan(each), 0, each), len(names)) for each in values]
    labels = (pd.Index(np.asarray(each), dtype=object) for each in (names, list(columns)))
    return pd.DataFrame(np.transpose(sums), *labels, dtype=float)


def resample(sums: pd.DataFrame, settings: AnalysisSettings) -> Floats:
    """Column totals: the sample's own in row 0, then one row per draw.

    The weights depend only on the seed and the number of clusters, and clusters are taken in
    order of name, so all models and statistics on the same clusters share their draws.
    """
    values = sums.to_numpy(dtype=float)[np.argsort(np.asarray(sums.index, dtype=str))]
    weights = _weights(len(values), settings.draws, settings.seed)
    draws = [block.astype(float) @ values for block in weights]
    return np.vstack([values.sum(axis=0), *draws])


def bootstrap(
    sums: pd.DataFrame, statistic: Statistic, settings: AnalysisSettings, n_observations: int
) -> Result:
    """Estimate `statistic`, which maps column names to totals, from one row per cluster."""
    n_observations, n_clusters = int(n_observations), len(sums)
    if shortfall := too_few(n_observations, n_clusters):
        return shortfall
    totals = dict(zip(sums.columns, resample(sums, settings).T, strict=True))
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic(totals)
    return _summarised(values, n_observations, n_clusters)


def bootstrap_mean(values: pd.Series, clusters: pd.Series, settings: AnalysisSettings) -> Result:
    """The mean of the values that are not missing, each weighted equally."""
    known = values.notna().to_numpy()
    sums = cluster_sums(clusters, total=values.to_numpy(float, na_value=np.nan), count=known)
    if not known.all():
        sums = sums[sums["count"] > 0]
    return bootstrap(sums, lambda t: t["total"] / t["count"], settings, int(known.sum()))


def bootstrap_means(
    clusters: pd.Series, settings: AnalysisSettings, **columns: ArrayLike
) -> dict[str, Result]:
    """The means of several columns without missing values, in one pass over the weights."""
    sums = cluster_sums(clusters, **columns, _rows=np.ones(len(clusters)))
    if shortfall := too_few(len(clusters), len(sums)):
        return dict.fromkeys(columns, shortfall)
    *totals, rows = resample(sums, settings).T
    return {
        name: _summarised(total / rows, len(clusters), len(sums))
        for name, total in zip(columns, totals, strict=True)
    }


def _summarised(values: Floats, n_observations: int, n_clusters: int) -> Result:
    estimate, draws = values[0], values[1:][np.isfinite(values[1:])]
    if not np.isfinite(estimate):
        return not_estimable("undefined: its denominator is zero", n_observations, n_clusters)
    if len(draws) < (1 - MAX_UNDEFINED_SHARE) * (len(values) - 1):
        return not_estimable("too few clusters inform it", n_observations, n_clusters)
    # Resampling G clusters understates the variance by (G - 1) / G.
    variance = draws.var(ddof=1) * n_clusters / (n_clusters - 1)
    return clustered(estimate, np.sqrt(variance), n_observations, n_clusters)


@lru_cache(maxsize=16)
def _weights(n_clusters: int, draws: int, seed: int) -> list[NDArray[np.uint8]]:
    generator = np.random.default_rng(seed)
    blocks = []
    for start in range(0, draws, _BLOCK):
        size = min(_BLOCK, draws - start)
        picks = generator.integers(n_clusters, size=(size, n_clusters))
        cells = (picks + n_clusters * np.arange(size)[:, None]).ravel()
        blocks.append(np.bincount(cells, minlength=picks.size).reshape(size, -1).astype(np.uint8))
    return blocks
