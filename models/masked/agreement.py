"""How far two sets of intent labels agree."""

from collections.abc import Callable, Hashable, Mapping
from itertools import product

import numpy as np
import pandas as pd

from citeaudit.core.masked.records import INTENTS
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap
from citeaudit.models.columns import UNKNOWN, Codes, Floats
from citeaudit.models.masked.sentences import Group
from citeaudit.models.results import Result

K = len(INTENTS)
CELLS = [f"{first}/{second}" for first, second in product(INTENTS, INTENTS)]

Statistic = Callable[[Floats], Floats]  # of tables: first label × second label × draw


def agreement(tables: Floats) -> Floats:
    return np.asarray(np.trace(tables) / tables.sum(axis=(0, 1)))


def kappa(tables: Floats) -> Floats:
    shares = tables / tables.sum(axis=(0, 1))
    by_chance = (shares.sum(axis=0) * shares.sum(axis=1)).sum(axis=0)
    return np.asarray((np.trace(shares) - by_chance) / (1 - by_chance))


def f1(tables: Floats, level: int) -> Floats:
    labelled, judged = tables[level].sum(axis=0), tables[:, level].sum(axis=0)
    return np.asarray(2 * tables[level, level] / (labelled + judged))


def macro_f1(tables: Floats) -> Floats:
    return np.asarray(np.mean([f1(tables, level) for level in range(K)], axis=0))


class CrossTable:
    """Two labellings of a group's sentences, counted for each of its clusters."""

    def __init__(self, group: Group, first: Codes, second: Codes) -> None:
        both = (first != UNKNOWN) & (second != UNKNOWN)
        cells = ((group.paper * K + first) * K + second)[both]
        counts = np.bincount(cells, group.weight[both], group.n_papers * K * K)
        sums = pd.DataFrame(counts.reshape(-1, K * K), columns=CELLS)
        self._sums, self._size = sums[sums.sum(axis=1) > 0], int(both.sum())

    def estimate(self, statistic: Statistic, settings: AnalysisSettings) -> Result:
        def of_totals(totals: Mapping[Hashable, Floats]) -> Floats:
            return statistic(np.reshape([totals[cell] for cell in CELLS], (K, K, -1)))

        return bootstrap(self._sums, of_totals, settings, self._size)


AGREEMENT: dict[str, tuple[Statistic, str]] = {
    "agreement": (agreement, "share"),
    "kappa": (kappa, "kappa"),
}
