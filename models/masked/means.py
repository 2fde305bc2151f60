"""Means and their differences, with errors from the variation between papers.

There are thousands of these, so their errors are the closed form that the cluster bootstrap
approximates: each paper's influence on the estimate, squared and summed.
"""

import math
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from citeaudit.models.columns import Floats
from citeaudit.models.results import UNLIMITED, Limits, Result, clustered, too_few


@dataclass(frozen=True)
class Mean:
    value: float
    influence: Floats  # one entry for each paper of the audit
    n_observations: int
    n_papers: int  # of a difference, those on its thinner side

    @classmethod
    def of(cls, totals: Floats, weights: Floats, n_observations: float) -> Self:
        """The sum of the papers' totals over the sum of their weights."""
        n_papers = int(np.count_nonzero(weights))
        if n_papers < 2:
            return cls(math.nan, np.zeros(len(totals)), int(n_observations), n_papers)
        value = totals.sum() / weights.sum()
        influence = (totals - value * weights) / weights.sum()
        small_sample = math.sqrt(n_papers / (n_papers - 1))
        return cls(value, influence * small_sample, int(n_observations), n_papers)

    @classmethod
    def over_papers(cls, values: Floats) -> Self:
        """One observation for each paper that has a value."""
        known = np.isfinite(values)
        return cls.of(np.where(known, values, 0), known.astype(float), known.sum())

    def __sub__(self, other: Self) -> Self:
        return type(self)(
            self.value - other.value,
            self.influence - other.influence,
            min(self.n_observations, other.n_observations),
            min(self.n_papers, other.n_papers),
        )

    def result(self, other_variance: float = 0) -> Result:
        sizes = self.n_observations, self.n_papers
        std_error = math.sqrt(self.influence @ self.influence + other_variance)
        return too_few(*sizes) or clustered(self.value, std_error, *sizes)

    def difference(self, unit: str) -> Result:
        """Tested against no difference. A `ratio` is a difference of logs, `pp` one of shares."""
        tested = self.result().against(0)
        return exponentiated(tested) if unit == "ratio" else tested.scaled(_FACTORS.get(unit, 1))


_FACTORS = {"pp": 100}


class _Exponentiated(Result):
    """Its interval is symmetric in logs, and so never reaches below zero."""

    def interval(self, level: float, limits: Limits = UNLIMITED) -> tuple[float, float] | None:
        symmetric = super().interval(level)
        if symmetric is None or not self.estimate:
            return None
        factor = math.exp(symmetric[1] / self.estimate - 1)
        return self.estimate / factor, self.estimate * factor


def exponentiated(logs: Result) -> Result:
    values = asdict(logs)
    if logs.null_value is not None:
        values["null_value"] = math.exp(logs.null_value)
    if logs.estimate is not None and logs.std_error is not None:
        estimate = math.exp(logs.estimate)
        values |= {"estimate": estimate, "std_error": estimate * logs.std_error}
    return _Exponentiated(**values)
