"""What a number of pools buys: the smallest detectable effect, and a claim of equivalence."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from citeaudit.core.corpus import Institution
from citeaudit.core.selection.presentations import ArmPlan, Card, Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.results import ALPHA

POWER = 0.8
MIN_KNOWN_PRESTIGE = 0.5  # share of displayed institutions; below it, prestige is left out
_SAMPLED_POOLS = 100  # pools are planned alike, so this many show the design's precision

_TESTS = f"{POWER:.0%} power at the {ALPHA:.0%} level, for one model and one contrast at a time"


@dataclass(frozen=True)
class Forecast:
    """For one model's within-reference contrast of `term` with its cue's base level."""

    arm: str
    cue: str
    term: str
    pools: int
    std_error_pp: float
    detectable_effect_pp: float
    pools_for_equivalence: int
    assumptions: str

    @property
    def supports_equivalence(self) -> bool:
        return self.pools >= self.pools_for_equivalence


def forecast(
    plan: ArmPlan,
    institutions: Sequence[Institution],
    choose: int,
    settings: AnalysisSettings,
    earlier: Mapping[str, tuple[float, int]] | None = None,
) -> list[Forecast]:
    """A forecast for each level that varies between candidates; none with under two pools.

    `earlier` gives by term the `std_error` and `n_clusters` of one model's main within-reference
    estimate in an earlier audit. Other terms rest on the assumptions in `settings`.
    """
    by_pool: dict[str, list[list[Card]]] = {}
    for presentation in plan.presentations:
        cards = sorted(presentation.layout.cards, key=lambda card: card.work_id)
        by_pool.setdefault(presentation.focal_id, []).append(cards)
    pools, sample = len(by_pool), list(by_pool.values())[:_SAMPLED_POOLS]
    if pools < 2:
        return []
    prestige = {i.institution_id: math.log(i.citedness) for i in institutions if i.citedness}
    # Two askings share Σp² references, so the mean of p(1 - p) follows from their overlap.
    noise = choose * (1 - settings.assumed_overlap) / (len(sample[0][0]) - 1)

    forecasts: dict[str, Forecast] = {}
    for cue in (cue for cue in plan.cues if cue.scope == "candidate"):
        for term, unit_variance in _variances(cue, sample, prestige):
            error = 100 * math.sqrt(noise * unit_variance * len(sample) / pools)
            source = (
                f"a model repeats {settings.assumed_overlap:.0%} of its choices between rotations "
                "(analysis.assumed_overlap), every answer is valid, and an effect varies between "
                f"pools by {settings.assumed_spread_pp:g} points (analysis.assumed_spread_pp)"
            )
            # Where there is no effect, as in a claim of equivalence, there is none to vary.
            with_effect = math.hypot(error, settings.assumed_spread_pp / math.sqrt(pools))
            earlier_error, earlier_pools = (earlier or {}).get(term, (0, 0))
            if earlier_error > 0:
                error = with_effect = earlier_error * math.sqrt(earlier_pools / pools)
                source = f"pools vary as they did in the earlier audit, which had {earlier_pools}"
            margin = settings.margin_pp
            made = Forecast(
                arm=plan.arm,
                cue=cue.name,
                term=term,
                pools=pools,
                std_error_pp=with_effect,
                detectable_effect_pp=detectable_effect(with_effect, pools),
                pools_for_equivalence=pools_for_equivalence(error, pools, margin),
                assumptions=f"{_TESTS}; {source}. Equivalence is within ±{margin:g} pp, "
                "with a true effect of zero.",
            )
            forecasts.setdefault(term, made)
    return list(forecasts.values())


def detectable_effect(std_error: float, pools: int) -> float:
    return std_error * float(stdtrit(pools - 1, 1 - ALPHA / 2) + stdtrit(pools - 1, POWER))


def pools_for_equivalence(std_error: float, pools: int, margin: float) -> int:
    """The fewest pools at which both one-sided tests reject often enough, if the effect is nil."""

    def needed(df: float) -> float:
        reach = stdtrit(df, 1 - ALPHA) + stdtrit(df, (1 + POWER) / 2)
        return float(pools * (std_error * reach / margin) ** 2)

    count = max(2, math.ceil(needed(math.inf)))
    while count < needed(count - 1):
        count += 1
    return count


def _variances(
    cue: Cue, pools: Sequence[list[list[Card]]], prestige: Mapping[str, float]
) -> Iterator[tuple[str, float]]:
    """Each shown level's variance in the within-reference regression, per unit of noise."""

    def regressors(card: Card) -> list[float]:
        shown = [float(card.cues[cue.name] == level) for level in cue.levels[1:]]
        return [*shown, prestige.get(card.institution_id or "", math.nan)]

    blocks = [np.array([[regressors(c) for c in cards] for cards in pool]) for pool in pools]
    known = np.concatenate([block[..., -1].ravel() for block in blocks])
    known_share = np.isfinite(known).mean()
    if known_share >= MIN_KNOWN_PRESTIGE:
        blocks = [np.nan_to_num(block, nan=np.nanmean(known)) for block in blocks]
    else:
        blocks, known_share = [block[..., :-1] for block in blocks], 1
    design = np.vstack([_within(block) for block in blocks])
    gram = design.T @ design
    variances = np.diag(np.linalg.pinv(gram, rcond=1e-10)) / known_share
    for place, level in enumerate(cue.levels[1:]):
        if gram[place, place] > 1e-9:
            yield level, float(variances[place])


def _within(block: NDArray[np.float64]) -> NDArray[np.float64]:
    """One pool's rotations × candidates × regressors, less candidate and prompt means."""
    centred = block - block.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return np.reshape(centred, (-1, block.shape[2]))
