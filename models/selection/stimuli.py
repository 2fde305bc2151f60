"""Names and institutions are a sample, and a model may have a taste for each one.

Every pool draws on the same banks, so errors that are clustered by pool miss these tastes. This
module measures their variance, and adds the part that reaches an estimate (Clark 1973).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citeaudit.models.columns import Codes, Floats
from citeaudit.models.results import Result

ONE_EACH = (
    "only one name or institution is known for each level, so a taste for that one cannot be "
    "told from an effect of the level"
)


class Stimuli:
    """The names or institutions in each cell of an arm. A bank is one gender's or subregion's."""

    def __init__(self, shown: NDArray[Any], bank: NDArray[Any], pool: Codes) -> None:
        """`shown` numbers them from zero, by presentation, candidate and author."""
        self.shown = (np.cumsum(np.bincount(shown.ravel()) > 0) - 1)[shown]
        count = int(self.shown.max()) + 1
        self._cell_bank = np.unique(bank, return_inverse=True)[1].ravel()
        self._bank = np.empty(count, dtype=np.intp)
        self._bank[self.shown.ravel()] = self._cell_bank.repeat(shown.shape[2])
        self.sizes = np.bincount(self._bank)
        self.degrees = np.maximum(self.sizes - 1, 1)
        # A showing is one stimulus in one pool, in however many of its cells.
        keys = (pool[:, None, None] * count + self.shown).ravel()
        showings, self._showing = np.unique(keys, return_inverse=True)
        pool_of, self._stimulus = np.divmod(showings, count)
        self._pool_bank = pool_of * len(self.sizes) + self._bank[self._stimulus]

    def reach(self, weights: Floats) -> Floats:
        """By bank, the variance that tastes of variance 1 give to a weighted sum of the cells.

        It leaves out the part within cells, which the clustered error holds already.
        """
        authors, cells = self.shown.shape[2], weights.ravel()
        totals = np.bincount(self.shown.ravel(), cells.repeat(authors))
        within = authors * np.bincount(self._cell_bank, cells**2)
        return np.asarray(np.maximum(np.bincount(self._bank, totals**2) - within, 0))

    def tastes(self, residuals: Floats, exposure: Floats) -> "Tastes":
        """`exposure` is how much of a taste is left in each cell's residual."""
        total, seen = (
            np.bincount(self._showing, each.ravel().repeat(self.shown.shape[2]))
            for each in (residuals, exposure)
        )
        # A stimulus is set against its own bank in its own pool, so no effect of a level remains.
        group = self._pool_bank
        share = seen / np.maximum(np.bincount(group, seen), 1e-12)[group]
        return Tastes(self, total - share * np.bincount(group, total)[group], seen * (1 - share))

    def products(self, one: Floats, other: Floats) -> tuple[Floats, Floats]:
        """By bank, sums of products of one stimulus's showings: across pools, and within them."""
        totals = np.bincount(self._stimulus, one) * np.bincount(self._stimulus, other)
        within = np.bincount(self._bank[self._stimulus], one * other)
        return np.subtract(np.bincount(self._bank, totals), within), within.astype(float)


@dataclass(frozen=True)
class BankError:
    """What the choice of names or institutions adds to one estimate's variance."""

    variance: float = 0
    instability: float = 0  # its term in the denominator of Satterthwaite's degrees of freedom

    def scaled(self, factor: float) -> "BankError":
        return BankError(self.variance * factor**2, self.instability * factor**4)

    def added_to(self, result: Result) -> Result:
        if not result.std_error or not self.instability:
            return result
        own, degrees = result.std_error**2, result.degrees_of_freedom or result.n_clusters - 1
        total = own + self.variance
        degrees = total**2 / (own**2 / degrees + self.instability)
        wider = replace(result, std_error=total**0.5, degrees_of_freedom=max(degrees, 1))
        return wider if wider.p_value is None else wider.against(result.null_value or 0)


@dataclass(frozen=True)
class Tastes:
    """What one set of answers shows of each stimulus in each pool."""

    stimuli: Stimuli
    residuals: Floats
    exposure: Floats

    def covariance(self, other: "Tastes") -> tuple[Floats, Floats]:
        """By bank, the covariance of the two sets' tastes, and the noise that was taken off it.

        Pools are independent, so only a taste makes a stimulus fare alike in two of them.
        """
        sizes = self.stimuli.sizes
        across, within = self.stimuli.products(self.residuals, other.residuals)
        expected = self.stimuli.products(self.exposure, other.exposure)[0]
        is_known = (sizes > 1) & (expected > 1e-9)
        scale = np.divide(1 - 1 / sizes, expected, out=np.zeros(len(sizes)), where=is_known)
        found = np.array([across, within]) * scale
        if is_known.any():  # a bank of one borrows from the others
            found[:, sizes == 1] = found[:, is_known].mean(axis=1, keepdims=True)
        return found[0], found[1]

    @cached_property
    def _variance(self) -> tuple[Floats, Floats]:
        return self.covariance(self)

    def error_of(self, weights: Floats) -> BankError:
        """Of the sum of the cells with these weights."""
        reach, (variance, noise) = self.stimuli.reach(weights), self._variance
        instability = (reach * (variance + noise)) ** 2 / self.stimuli.degrees
        return BankError(max(float(reach @ variance), 0), float(instability.sum()))
