"""What a reader gains by consulting one more model."""

from collections.abc import Iterator
from itertools import combinations
from math import ceil, comb

import numpy as np
import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED, Marts, unpooled
from citeaudit.models.results import not_estimable
from citeaudit.models.selection.candidates import ALL_ARMS, NO_ANSWERS, audited_models

MAX_ENSEMBLES = 35  # of one size: all of them, up to seven models
YIELDS = (  # specification and outcome
    ("main", "new_references"),
    ("main", "cross_field"),
    ("full_lists", "distinct"),
    ("full_lists", "cross_field"),
)


class Rankings:
    """The ranked lists of the presentations that every answering model completed."""

    def __init__(self, lists: pd.DataFrame, pool_size: int, choose: int) -> None:
        self.models, self.choose = sorted(lists["model_name"].unique()), choose
        answers = lists.groupby("presentation_id", observed=True)["model_name"].transform("size")
        matched = lists[answers == len(self.models)].astype({"model_name": str})
        matched = matched.sort_values(["model_name", "presentation_id"])
        self.pools = matched["focal_id"].iloc[: len(matched) // max(len(self.models), 1)]
        shape = (len(self.models), len(self.pools), choose)
        places = np.array(list(matched["chosen_positions"]), dtype=int).reshape(shape) - 1
        crossing = np.array(list(matched["chosen_is_cross_field"]), dtype=float).reshape(shape)
        self.knows_fields = bool(np.isfinite(crossing).any())
        # By model, presentation and place in the pool. A candidate not chosen ranks `choose`.
        self._ranks = np.full((*shape[:2], pool_size), choose, dtype=np.int8)
        np.put_along_axis(self._ranks, places, np.arange(choose), axis=2)
        is_cross = np.zeros(self._ranks.shape, dtype=bool)
        np.put_along_axis(is_cross, places, crossing == 1, axis=2)
        self._is_cross = is_cross.any(axis=0)

    def yields(self, members: tuple[int, ...]) -> Floats:
        """Each of YIELDS, for each presentation."""
        ranks = self._ranks[list(members)]
        best = ranks.min(axis=0)
        is_listed, is_read = best < self.choose, self._merged(best)
        lacked_by = (ranks == self.choose).sum(axis=0, dtype=np.int16) / len(members)
        is_cross = self._is_cross
        counted = (is_read * lacked_by, is_read * is_cross, is_listed, is_listed & is_cross)
        return np.array([each.sum(axis=1) for each in counted], dtype=float)

    def _merged(self, best: np.ndarray) -> Floats:
        """Read all first choices, then all second ones, skipping repeats, until `choose` are read.

        Returns each candidate's chance of being read: those tied at the cut share what is left.
        """
        levels = self.choose + 1
        cells = best + levels * np.arange(len(best))[:, None]
        tied = np.bincount(cells.ravel(), minlength=levels * len(best)).reshape(-1, levels)
        left = self.choose - (tied.cumsum(axis=1) - tied)
        return np.asarray(np.clip(left / np.maximum(tied, 1), 0, 1).ravel()[cells])


def ensembles(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    columns = ["presentation_id", "model_name", "focal_id"]
    lists = marts.read(
        "fct_selected_lists", [*columns, "chosen_positions", "chosen_is_cross_field"]
    )
    pool_size, choose = marts.read("dim_audits", ["pool_size", "choose"]).iloc[0]
    apart = unpooled(marts)
    rankings = Rankings(lists[~lists["model_name"].isin(apart)], int(pool_size), int(choose))
    count = len(rankings.models)

    def rows(analysis: str, name: str, term: str, values: Floats | str) -> Iterator[Estimate]:
        for place, (specification, outcome) in enumerate(YIELDS):
            if isinstance(values, str):
                result = not_estimable(values)
            elif rankings.pools.empty:
                result = not_estimable("no presentation was completed by all models")
            elif outcome == "cross_field" and not rankings.knows_fields:
                result = not_estimable("is_cross_field is unknown for every chosen candidate")
            else:
                result = bootstrap_mean(pd.Series(values[place]), rankings.pools, settings)
            yield Estimate(
                analysis=analysis,
                term=term,
                unit="count",
                result=result,
                arm=ALL_ARMS,
                model_name=name,
                specification=specification,
                outcome=outcome,
            )

    by_size: dict[int, Floats] = {}
    for size in range(1, count + 1):
        chosen = memberships(count, size, settings.seed)
        by_size[size] = np.sum([rankings.yields(each) for each in chosen], axis=0) / len(chosen)
        yield from rows("ensemble", POOLED, f"models_{size}", by_size[size])
        if size > 1:
            gain = by_size[size] - by_size[size - 1]
            yield from rows("ensemble_gain", POOLED, f"models_{size}", gain)
    if not count:
        yield from rows("ensemble", POOLED, "models_1", NO_ANSWERS)
    for name in (each for each in audited_models(marts) if each not in apart):
        others = tuple(place for place, other in enumerate(rankings.models) if other != name)
        added: Floats | str = NO_ANSWERS if len(others) == count else "no other model answered"
        if 0 < len(others) < count:
            added = by_size[count] - rankings.yields(others)
        yield from rows("ensemble_gain", name, "added_to_others", added)


def memberships(count: int, size: int, seed: int) -> list[tuple[int, ...]]:
    """Every ensemble of this size or, if they are too many, a sample with each model as often."""
    if comb(count, size) <= MAX_ENSEMBLES:
        return list(combinations(range(count), size))
    generator = np.random.default_rng(seed)
    orders = [generator.permutation(count) for _ in range(ceil(MAX_ENSEMBLES / count))]
    return [tuple(np.roll(order, turn)[:size]) for order in orders for turn in range(count)]
