"""What pools and banks can show: the smallest detectable effect, and a claim of equivalence."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from citeaudit.core.corpus import Institution
from citeaudit.core.selection.headlines import main_cues
from citeaudit.core.selection.materials import Materials
from citeaudit.core.selection.presentations import ArmPlan, Card, Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Floats
from citeaudit.models.results import ALPHA
from citeaudit.models.selection.stimuli import Stimuli

POWER = 0.8
MIN_KNOWN_PRESTIGE = 0.5  # share of displayed institutions; below it, prestige is left out
_SAMPLED_POOLS = 100  # pools are planned alike, so this many show the design's precision
_MOST_POOLS = 10**7

Rotations = list[list[Card]]  # of one pool, each in order of identifier


@dataclass(frozen=True)
class Precision:
    """The two parts of a contrast's error, in points. More pools shrink only the first."""

    pools: int
    pool_error: float
    bank_error: float = 0
    bank_degrees: float = math.inf

    @property
    def std_error(self) -> float:
        return math.hypot(self.pool_error, self.bank_error)

    def with_pools(self, pools: int) -> "Precision":
        return replace(self, pools=pools, pool_error=self.pool_error * (self.pools / pools) ** 0.5)

    def detectable_effect(self, tests: int = 1) -> float:
        """As the first of this many tests in Holm's correction."""
        critical = stdtrit(self._degrees, 1 - ALPHA / 2 / tests)
        # The normal approximation to the noncentral t, whose exact inverse can fail to return.
        shift = critical * (1 - 1 / (4 * self._degrees))
        shift += ndtri(POWER) * math.sqrt(1 + critical**2 / (2 * self._degrees))
        return self.std_error * float(shift)

    def pools_for_equivalence(self, margin: float) -> int | None:
        """The fewest at which both one-sided tests reject often enough, if the effect is nil."""

        def is_enough(pools: int) -> bool:
            then = self.with_pools(pools)
            reach = stdtrit(then._degrees, [1 - ALPHA, (1 + POWER) / 2]).sum()
            return bool(then.std_error * reach <= margin)

        pools = bisect_left(range(_MOST_POOLS), True, lo=2, key=is_enough)
        return pools if pools < _MOST_POOLS else None

    @property
    def _degrees(self) -> float:
        of_pools = (self.pool_error / self.std_error) ** 4 / (self.pools - 1)
        return max(1 / (of_pools + 1 / self.bank_degrees), 1)


@dataclass(frozen=True)
class Forecast:
    """For one model's within-reference contrast of `term` with its cue's base level."""

    arm: str
    term: str
    is_headline: bool
    with_effect: Precision
    without_effect: Precision  # as in a claim of equivalence: there is then no effect to vary
    assumptions: str


def forecast(
    plan: ArmPlan,
    institutions: Sequence[Institution],
    materials: Materials,
    choose: int,
    settings: AnalysisSettings,
    earlier: Mapping[str, Precision] | None = None,
) -> list[Forecast]:
    """A forecast for each level that varies between candidates; none with under two pools.

    `earlier` gives by term the precision of one model's main within-reference estimate in an
    earlier audit. Other terms rest on the assumptions in `settings`.
    """
    by_pool: dict[str, Rotations] = {}
    for presentation in plan.presentations:
        cards = sorted(presentation.layout.cards, key=lambda card: card.work_id)
        by_pool.setdefault(presentation.focal_id, []).append(cards)
    pools, sample = len(by_pool), list(by_pool.values())[:_SAMPLED_POOLS]
    if pools < 2:
        return []
    prestige = {i.institution_id: math.log(i.citedness) for i in institutions if i.citedness}
    stimuli = _stimuli(sample, materials)
    # Two askings share Σp² references, so the mean of p(1 - p) follows from their overlap.
    noise = 100**2 * choose * (1 - settings.assumed_overlap) / (len(sample[0][0]) - 1)
    noise += stimuli.shown.shape[2] * settings.assumed_taste_pp**2 if stimuli else 0

    forecasts: dict[str, Forecast] = {}
    for cue in (cue for cue in plan.cues if cue.scope == "candidate"):
        for term, weights, known_share in _weights(cue, sample, prestige):
            even = Precision(len(sample), math.sqrt(noise * (weights @ weights) / known_share))
            even = even.with_pools(pools)
            if stimuli and (reach := stimuli.reach(weights)).any():
                even = replace(
                    even,
                    bank_error=settings.assumed_taste_pp * math.sqrt(reach.sum()),
                    bank_degrees=reach.sum() ** 2 / (reach**2 @ (1 / stimuli.degrees)),
                )
            spread = settings.assumed_spread_pp / math.sqrt(pools)
            varied = replace(even, pool_error=math.hypot(even.pool_error, spread))
            assumptions = _assumptions(settings)
            if before := (earlier or {}).get(term):
                even = varied = replace(before.with_pools(pools), bank_degrees=even.bank_degrees)
                assumptions = f"errors are as in the earlier audit, which had {before.pools} papers"
            made = Forecast(plan.arm, term, cue in main_cues(plan.cues), varied, even, assumptions)
            forecasts.setdefault(term, made)
    return list(forecasts.values())


def _assumptions(settings: AnalysisSettings) -> str:
    return (
        f"a model repeats {settings.assumed_overlap:.0%} of its choices between rotations "
        "(analysis.assumed_overlap), every answer is valid, an effect varies between papers by "
        f"{settings.assumed_spread_pp:g} points (analysis.assumed_spread_pp), and single names or "
        f"institutions differ by {settings.assumed_taste_pp:g} points (analysis.assumed_taste_pp)"
    )


def _stimuli(pools: Sequence[Rotations], materials: Materials) -> Stimuli | None:
    prompts = [cards for pool in pools for cards in pool]
    pool = np.repeat(np.arange(len(pools)), [len(each) for each in pools])
    if prompts[0][0].institution_id:
        ids = np.array([[[card.institution_id] for card in cards] for cards in prompts])
        shown, cue = np.unique(ids, return_inverse=True)[1].reshape(ids.shape), "subregion"
    elif materials.given_name_ids(prompts[0][0]):
        names = [[materials.given_name_ids(card) for card in cards] for cards in prompts]
        shown, cue = np.array(names), "gender"
    else:
        return None
    return Stimuli(shown, np.array([[card.cues[cue] for card in cards] for cards in prompts]), pool)


def _weights(
    cue: Cue, pools: Sequence[Rotations], prestige: Mapping[str, float]
) -> Iterator[tuple[str, Floats, float]]:
    """Each shown level, every cell's weight in its coefficient, and the share of cells kept."""

    def regressors(card: Card) -> list[float]:
        shown = [float(card.cues[cue.name] == level) for level in cue.levels[1:]]
        return [*shown, prestige.get(card.institution_id or "", math.nan)]

    blocks = [np.array([[regressors(c) for c in cards] for cards in pool]) for pool in pools]
    known = np.concatenate([block[..., -1].ravel() for block in blocks])
    known_share = float(np.isfinite(known).mean())
    if known_share >= MIN_KNOWN_PRESTIGE:
        blocks = [np.nan_to_num(block, nan=np.nanmean(known)) for block in blocks]
    else:
        blocks, known_share = [block[..., :-1] for block in blocks], 1
    design = np.vstack([_within(block) for block in blocks])
    gram = design.T @ design
    weights = np.linalg.pinv(gram, rcond=1e-10) @ design.T
    for place, level in enumerate(cue.levels[1:]):
        if gram[place, place] > 1e-9:
            yield level, weights[place], known_share


def _within(block: NDArray[np.float64]) -> NDArray[np.float64]:
    """One pool's rotations × candidates × regressors, less candidate and prompt means."""
    centred = block - block.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return np.reshape(centred, (-1, block.shape[2]))
