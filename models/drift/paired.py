"""Watched figures, and their paired differences, from each cluster's counts.

Every figure is one rate less another, in points. `Counts` has a row per cluster: hits, trials,
base hits and base trials. A plain share has no base hits. Errors come from the delta method,
because alerts rest on tails far beyond what a few thousand bootstrap draws can reach.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from citeaudit.models.results import ALPHA, Result, clustered, not_estimable, too_few

Counts = NDArray[np.float64]

COUNT_COLUMNS = ["hits", "trials", "base_hits", "base_trials"]
_POINTS = np.array([100.0, -100.0])


def points(counts: Counts) -> float:
    totals = counts.sum(axis=0)
    return float(totals[::2] / totals[1::2] @ _POINTS)


def figure_value(counts: Counts, n_items: int) -> Result:
    return _shortfall(counts, n_items) or _summed(points(counts), _influence(counts), n_items)


def paired_difference(before: Counts, after: Counts, n_items: int) -> Result:
    """After less before, tested against zero. Their rows are the same clusters."""
    if shortfall := _shortfall(before, n_items) or _shortfall(after, n_items):
        return shortfall
    influence = _influence(after) - _influence(before)
    return _summed(points(after) - points(before), influence, n_items).against(0)


def noise_floor(counts: Counts, kept_share: float, choose: int, pool_size: int) -> float:
    """The size that 95% of differences would stay under, from asking the same prompts again.

    `kept_share` of a model's choices survive a second asking. Each lost choice flips two
    candidates, and a prompt's flips sum to zero, which the last factor allows for.
    """
    flip_rate = 2 * (1 - kept_share) * choose / pool_size
    variance = flip_rate * (1 / counts[:, 1::2].sum(axis=0)).sum() * pool_size / (pool_size - 1)
    return 100 * float(ndtri(1 - ALPHA / 2)) * math.sqrt(variance)


def _shortfall(counts: Counts, n_items: int) -> Result | None:
    if shortfall := too_few(n_items, len(counts)):
        return shortfall
    if min(np.count_nonzero(counts[:, 1]), np.count_nonzero(counts[:, 3])) < 2:
        return not_estimable("too few clusters inform it", n_items, len(counts))
    return None


def _influence(counts: Counts) -> NDArray[np.float64]:
    """How far each cluster pulls the figure."""
    totals = counts.sum(axis=0)
    rates = totals[::2] / totals[1::2]
    return np.asarray((counts[:, ::2] - rates * counts[:, 1::2]) @ (_POINTS / totals[1::2]))


def _summed(estimate: float, influence: NDArray[np.float64], n_items: int) -> Result:
    n_clusters = len(influence)
    variance = influence @ influence * n_clusters / (n_clusters - 1)
    return clustered(estimate, math.sqrt(variance), n_items, n_clusters)
