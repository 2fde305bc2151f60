"""The variance that comes from sampling names and institutions, in the region and gender arms."""

import math
from functools import cache

import numpy as np

from .cells import cells, levels, shown_as
from .warehouse import audit, codes, mart


class Banks:
    def __init__(self, cells, shown, bank):
        """`shown` has a row for each cell, with its institution or its authors' given names."""
        self.count, self.cell = len(cells), np.arange(len(cells)).repeat(shown.shape[1])
        self.name, self.bank = codes(shown.ravel()), codes(bank)[self.cell]
        self.showing = codes(cells.pool.to_numpy()[self.cell], self.name)  # a name in a pool
        first = np.unique(self.showing, return_index=True)[1]
        self.name_of, self.bank_of = self.name[first], self.bank[first]
        self.rivals = codes(cells.pool.to_numpy()[self.cell[first]], self.bank_of)
        self.bank_of_name = self.bank[np.unique(self.name, return_index=True)[1]]
        self.sizes = np.bincount(self.bank_of_name)

    def spread(self, frame, values):
        return np.bincount(frame.cell, values, self.count)[self.cell]

    def tastes(self, frame, residuals):
        """Of each showing: its residual against its bank in its pool, and its exposure to taste."""
        left = (1 - 1 / np.bincount(frame.candidate)[frame.candidate]) * (1 - 1 / audit.pool_size)
        total, seen = (np.bincount(self.showing, self.spread(frame, v)) for v in (residuals, left))
        share = seen / np.maximum(np.bincount(self.rivals, seen), 1e-12)[self.rivals]
        return total - share * np.bincount(self.rivals, total)[self.rivals], seen * (1 - share)

    def covariance(self, one, other):
        """Of two sets of tastes, by bank; and the noise that was taken off it."""

        def products(a, b):
            within = np.bincount(self.bank_of, a * b)
            whole = np.bincount(self.name_of, a) * np.bincount(self.name_of, b)
            return np.array([np.bincount(self.bank_of_name, whole) - within, within])

        expected = products(one[1], other[1])[0]
        is_known = (self.sizes > 1) & (expected > 1e-9)
        found = products(one[0], other[0]) * np.where(is_known, (1 - 1 / self.sizes) / expected, 0)
        if is_known.any():  # a bank of one borrows from the others
            found[:, self.sizes == 1] = found[:, is_known].mean(axis=1, keepdims=True)
        return found

    def reach(self, frame, weights):
        """By bank, the variance that tastes of variance 1 give to the weighted sum of the rows."""
        weights = self.spread(frame, weights)
        whole = np.bincount(self.bank_of_name, np.bincount(self.name, weights) ** 2)
        return np.maximum(whole - np.bincount(self.bank, weights**2), 0)

    def variance(self, tastes, frame, weights):
        """The added variance, and its term in Satterthwaite's degrees of freedom."""
        reach, (taste, noise) = self.reach(frame, weights), self.covariance(tastes, tastes)
        instability = (reach * (taste + noise)) ** 2 / np.maximum(self.sizes - 1, 1)
        return max(reach @ taste, 0), instability.sum()


@cache
def banks(arm):
    shown = cells(arm)
    if shown.institution_id.notna().any():
        return Banks(shown, shown[["institution_id"]].to_numpy(), shown_as(arm, "subregion"))
    if "gender" in set(mart("dim_cue_levels", arm=arm).cue):
        gender, names = levels(arm, "gender"), shown.given_name_ids
        return Banks(shown, np.stack(names) if names.notna().all() else gender[:, None], gender)
    return None


def widened(estimate, error, variance):
    return estimate, math.sqrt(error**2 + variance) if error > 1e-12 else 0
