"""Correlations and least squares within pools, as functions of each pool's sums of products."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap, cluster_sums
from citeaudit.models.columns import Floats
from citeaudit.models.results import Result, not_estimable, too_few

# Lets a draw be solved even if a control is constant in it. Columns have unit length.
_RIDGE = 1e-12


def centred(frame: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Complete rows, less their pool's mean, in standard deviations of what remains.

    The index is the pool. A column that never varies within a pool comes back as zeros.
    """
    values = frame[list(columns)].to_numpy(float)
    pools, names = pd.factorize(frame["focal_id"])
    kept = np.isfinite(values).all(axis=1)
    kept &= np.bincount(pools, kept)[pools] > 1
    values, pools = values[kept], pools[kept]
    for column in values.T:
        column -= np.bincount(pools, column)[pools] / np.bincount(pools)[pools]
        spread = np.sqrt(column @ column / max(len(column) - 1, 1))
        column *= 1 / spread if spread > 1e-12 else 0
    return pd.DataFrame(values, index=names[pools], columns=list(columns))


def within_pools(
    frame: pd.DataFrame,
    columns: Sequence[str],
    statistic: Callable[[Floats], Floats],
    settings: AnalysisSettings,
    controls: Sequence[str] = (),
) -> Result:
    """`statistic` takes, for each draw, the matrix of products of the columns, then controls."""
    values = centred(frame, [*columns, *controls])
    n, n_pools = len(values), values.index.nunique()
    if shortfall := too_few(n, n_pools):
        return shortfall
    for name in columns:
        if not values[name].any():
            return not_estimable(f"{name} does not vary within pools", n, n_pools)
    series = values.to_numpy().T / np.sqrt(n)
    size = len(series)
    sums = cluster_sums(
        values.index.to_series(),
        **{f"{i} {j}": series[i] * series[j] for i in range(size) for j in range(i + 1)},
    )

    def of_totals(totals: Mapping[Hashable, Floats]) -> Floats:
        cells = [[totals[f"{max(i, j)} {min(i, j)}"] for j in range(size)] for i in range(size)]
        return statistic(np.transpose(cells))

    return bootstrap(sums, of_totals, settings, n)


def correlation(products: Floats, other: int = 1) -> Floats:
    """Of the first column with another."""
    return np.asarray(
        products[:, 0, other] / np.sqrt(products[:, 0, 0] * products[:, other, other])
    )


def slopes(products: Floats, without: int | None = None) -> Floats:
    """Of the first column on all the others, or on all but one of them."""
    rest = [column for column in range(1, products.shape[1]) if column != without]
    design = products[:, rest][:, :, rest] + _RIDGE * np.eye(len(rest))
    return np.asarray(np.linalg.solve(design, products[:, rest, :1])[:, :, 0], dtype=float)


def r_squared(products: Floats) -> Floats:
    return np.asarray((slopes(products) * products[:, 0, 1:]).sum(axis=1) / products[:, 0, 0])
