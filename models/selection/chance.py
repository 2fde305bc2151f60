"""What agreement looks like when models choose independently and at random."""

from functools import cache
from math import comb

import numpy as np
from scipy.special import entr

_SIMULATED_PROMPTS = 50_000


def random_pair(pool_size: int, choose: int) -> dict[str, float]:
    """Exact. The Jaccard index is a mean of ratios, not the ratio of the means."""
    ways = {s: comb(choose, s) * comb(pool_size - choose, choose - s) for s in range(choose + 1)}
    jaccard = sum(count * shared / (2 * choose - shared) for shared, count in ways.items())
    return {"shared": choose**2 / pool_size, "jaccard": jaccard / comb(pool_size, choose)}


@cache
def random_group(pool_size: int, choose: int, models: int) -> dict[str, float]:
    """Exact for the share that nobody chooses, and by seeded simulation for the rest."""
    generator = np.random.default_rng(0)
    one_choice = np.tile(np.arange(pool_size) < choose, (_SIMULATED_PROMPTS, 1))
    counts = np.zeros(one_choice.shape)
    for _ in range(models):
        counts += generator.permuted(one_choice, axis=1)
    shares = np.sort(counts, axis=1) / (models * choose)
    return {
        "unselected_share": (1 - choose / pool_size) ** models,
        "top_share": float(shares[:, -choose:].sum(axis=1).mean()),
        "effective_number": float(np.exp(entr(shares).sum(axis=1)).mean()),
    }
