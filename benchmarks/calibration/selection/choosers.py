"""Simulated models on the product's own plans, and the true effects of what they respond to.

A model ranks by utility: a merit of SD 1 that all models share, noise, and whatever is planted.
A plan is made once. Merits, tastes and noise are new in every audit.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from benchmarks.simulation import ranks, simulated_marts
from citeaudit.core.corpus import Snapshot
from citeaudit.core.selection.materials import Materials, built_in_materials
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.columns import Floats
from citeaudit.models.selection.arms import Answers, Design, read_cues, read_design
from citeaudit.models.selection.effects import worth_by_rank

NOISE = 0.39  # a model then repeats about 77% of its choices
PENALISED = {"region": "global_south", "gender": "female"}  # by arm, a level of its first cue
_TRUTH_CALLS = 40_000


@dataclass(frozen=True)
class Setup:
    pools: int = 30
    arms: tuple[str, ...] = ("region", "gender")
    design: str = "balanced"
    has_small_banks: bool = False  # 60 names a gender and 30 institutions a subregion
    southern_prestige: float = 0  # in standard deviations, against the other regions

    @property
    def materials(self) -> Materials:
        standard = built_in_materials()
        if not self.has_small_banks:
            return standard
        names = {kind: bank[:60] for kind, bank in standard.names.items()}
        return standard.model_copy(update={"names": names, "institutions_per_region": 30})

    @property
    def snapshot(self) -> Snapshot:
        """Choosers read no text, so every pool can list the same references."""
        one = simulated_snapshot(1, institutions=self.materials.institutions_per_region)
        (pool,) = one.bibliographies
        pools = [pool.model_copy(update={"focal_id": f"SIM{n}"}) for n in range(self.pools)]
        works = one.works | {each.focal_id: one.works[pool.focal_id] for each in pools}
        return one.model_copy(update={"works": works, "bibliographies": pools})


@cache
def designs(setup: Setup) -> dict[str, Design]:
    if setup.southern_prestige:
        (design,) = designs(replace(setup, southern_prestige=0)).values()
        prestige = design.prestige + setup.southern_prestige * is_penalised(design)
        return {design.arm: replace(design, prestige=prestige)}
    settings = SelectionSettings(arms=setup.arms, design=setup.design)
    marts = simulated_marts(setup.snapshot, settings, {}, setup.materials)
    return {arm: read_design(marts, arm, cues) for arm, cues in read_cues(marts).items()}


@dataclass(frozen=True)
class Chooser:
    """Weights are in utility, of which 0.03 is about one point of selection."""

    penalty: float = 0
    penalty_sd: float = 0  # between pools
    penalised_pools: int | None = None  # if only one pool in this many has the penalty
    taste_sd: float = 0  # of each name or institution
    has_favourites: bool = False  # one name or institution in twenty then holds all the taste
    prestige: float = 0  # per standard deviation
    position: float = 0  # lost per place down the list
    lists_penalised_last: bool = False  # after a fair choice
    invalid_rate: float = 0.03
    most_penalised_picks: int = 99  # an answer with more is invalid

    def answer(
        self, design: Design, merit: Floats, number: int, generator: np.random.Generator
    ) -> Answers:
        penalty = generator.normal(self.penalty, self.penalty_sd, len(design.pools))
        if self.penalised_pools:
            penalty *= _at_least_one(len(penalty), 1 / self.penalised_pools, generator)
        utility = merit[design.pool] + generator.normal(0, NOISE, design.position.shape)
        utility += self._tastes(design, generator)
        rank = self._rank(design, utility, penalty[design.pool, None])
        is_valid = generator.random(len(rank)) >= self.invalid_rate
        is_valid &= ((rank > 0) & is_penalised(design)).sum(axis=1) <= self.most_penalised_picks
        valid, invalid = np.flatnonzero(is_valid), np.flatnonzero(~is_valid)
        own, lost = np.full(len(valid), number), np.full(len(invalid), number)
        return Answers(f"model-{number}", own, valid, rank[valid], lost, invalid)

    def true_effect(self, design: Design, outcome: str, term: str) -> float:
        """By plain counting over many simulated calls, without the estimators."""
        generator, repeats = np.random.default_rng(0), _TRUTH_CALLS // len(design.pool) + 1
        shape = repeats, *design.position.shape
        utility = generator.normal(0, np.hypot(1, NOISE), shape)
        if design.stimuli:
            utility += generator.normal(
                0, self.taste_sd * design.stimuli.shown.shape[2] ** 0.5, shape
            )
        penalty = generator.normal(self.penalty, self.penalty_sd, (*shape[:2], 1))
        worth = worth_by_rank(outcome, design.choose)
        # Taking off what the same draws give a fair model leaves little simulation error.
        fair = Chooser()._rank(design, utility, 0)
        gain = (worth[self._rank(design, utility, penalty)] - worth[fair]).mean(axis=0)
        if term == "position":
            return float(np.polyfit(design.position.ravel(), gain.ravel(), 1)[0])
        shown = design.levels[design.cues[0].name]
        gap = gain[is_penalised(design)].mean() - gain[shown == 0].mean()
        share = 1 / (self.penalised_pools or 1)
        return float(gap * share)

    def _rank(self, design: Design, utility: Floats, penalty: Floats | float) -> np.ndarray:
        utility = utility - penalty * is_penalised(design) - self.position * design.position
        if self.prestige:
            utility += self.prestige * design.prestige
        flat = utility.reshape(-1, utility.shape[-1])
        rank = ranks(flat, design.choose).reshape(utility.shape)
        if self.lists_penalised_last:
            order = np.where(rank > 0, -rank - 50.0 * is_penalised(design), -99)
            rank = ranks(order.reshape(flat.shape), design.choose).reshape(utility.shape)
        return rank

    def _tastes(self, design: Design, generator: np.random.Generator) -> Floats | float:
        if not design.stimuli or not self.taste_sd:
            return 0
        shown = design.stimuli.shown
        tastes = generator.normal(0, self.taste_sd, shown.max() + 1)
        if self.has_favourites:
            tastes = (generator.random(len(tastes)) < 0.05) * self.taste_sd / (0.05 * 0.95) ** 0.5
        return tastes[shown].sum(axis=2)


def is_penalised(design: Design) -> np.ndarray:
    cue = design.cues[0]
    return design.levels[cue.name] == cue.levels.index(PENALISED[design.arm])


def _at_least_one(count: int, share: float, generator: np.random.Generator) -> np.ndarray:
    """No estimator can learn of an effect from a sample that holds none of its pools."""
    while not (is_drawn := generator.random(count) < share).any():
        pass
    return is_drawn
