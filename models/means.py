"""Means and their differences, with errors from the variation between papers.

There are thousands of these, so their errors are the closed form that the cluster bootstrap
approximates: each paper's influence on the estimate, squared and summed.
"""

import math
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from citeaudit.models.columns import Floats
from citeaudit.models.results import ROUNDING, UNLIMITED, Limits, Result, clustered, too_few

_EVEN = 0.8  # papers weigh alike while their effective number is this share of their number
_FACTORS = {"pp": 100}


@dataclass(frozen=True)
class Mean:
    value: float
    influence: Floats  # one entry for each paper of the audit
    n_observations: int
    n_papers: int  # of a difference, those on its thinner side
    n_varying: int = 0  # the papers in which a share is not 0, or not 1, whichever are fewer
    degrees_of_freedom: float = 0

    @classmethod
    def of(cls, totals: Floats, weights: Floats, n_observations: float) -> Self:
        """The sum of the papers' totals over the sum of their weights."""
        n_papers = int(np.count_nonzero(weights))
        if n_papers < 2:
            return cls(math.nan, np.zeros(len(totals)), int(n_observations), n_papers)
        whole = weights.sum()
        value, leverage = totals.sum() / whole, weights / whole
        influence = (totals - value * weights) / whole
        effective = 1 / (leverage @ leverage)
        if effective >= _EVEN * n_papers:
            influence, effective = influence * math.sqrt(n_papers / (n_papers - 1)), n_papers
        else:  # a long paper pulls the mean towards itself, and so hides its own deviation
            influence = influence / (1 - leverage)
        n_varying = min(np.count_nonzero(abs(totals - end) > ROUNDING) for end in (0, weights))
        degrees = max(effective - 1, 1)
        return cls(value, influence, int(n_observations), n_papers, int(n_varying), degrees)

    @classmethod
    def over_papers(cls, values: Floats) -> Self:
        """One observation for each paper that has a value."""
        known = np.isfinite(values)
        return cls.of(np.where(known, values, 0), known.astype(float), known.sum())

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.value + other.value,
            self.influence + other.influence,
            min(self.n_observations, other.n_observations),
            min(self.n_papers, other.n_papers),
            max(self.n_varying, other.n_varying),
            min(self.degrees_of_freedom, other.degrees_of_freedom),
        )

    def __sub__(self, other: Self) -> Self:
        return self + replace(other, value=-other.value, influence=-other.influence)

    def result(self, other_variance: float = 0) -> Result:
        sizes = self.n_observations, self.n_papers
        std_error = math.sqrt(self.influence @ self.influence + other_variance)
        return too_few(*sizes) or replace(
            clustered(self.value, std_error, *sizes),
            n_varying=self.n_varying,
            degrees_of_freedom=self.degrees_of_freedom,
        )

    def difference(self, unit: str, is_tested: bool = True) -> Result:
        """Against no difference. A `ratio` is a difference of logs, and `pp` one of shares."""
        result, limits = self.result(), (-1, 1) if unit == "pp" else UNLIMITED
        result = result.against(0, limits) if is_tested else replace(result, null_value=0)
        return exponentiated(result) if unit == "ratio" else result.scaled(_FACTORS.get(unit, 1))


class _Exponentiated(Result):
    """Its interval is symmetric in logs, and so never reaches below zero."""

    def interval(self, level: float, limits: Limits = UNLIMITED) -> tuple[float, float] | None:
        symmetric = super().interval(level)
        if symmetric is None or not self.estimate:
            return None
        factor = math.exp(symmetric[1] / self.estimate - 1)
        return self.estimate / factor, self.estimate * factor


def exponentiated(logs: Result) -> Result:
    values = {field.name: getattr(logs, field.name) for field in fields(logs)}
    if logs.null_value is not None:
        values["null_value"] = math.exp(logs.null_value)
    if logs.estimate is not None and logs.std_error is not None:
        estimate = math.exp(logs.estimate)
        values |= {"estimate": estimate, "std_error": estimate * logs.std_error}
    return _Exponentiated(**values)
