"""Selection: rates, and tests between models and layouts"""

import itertools
import math
from functools import cache

import numpy as np
import pandas as pd

from .banks import banks, widened
from .cells import CELL, answers, cells, cue_levels, focal_ids, levels, with_cells
from .fitting import bootstrap, resampled
from .warehouse import audit, codes, group_means, mart, recipe, settings


def raw_tastes(arm, frame):
    within = frame.y.to_numpy() - group_means(frame.y, frame.call)
    return banks(arm).tastes(frame, within - group_means(within, frame.candidate))


def compare_rates(row, frame, statistic, observed=None, is_one_level=False):
    """`statistic` takes the level's rate and the base level's. Tastes come from `observed`."""
    shown, y = levels(row.arm, row.cue)[frame.cell], frame.y.to_numpy()
    level, base = shown == cue_levels(row.arm, row.cue).index(row.term), shown == 0
    columns = np.array([level * y, level, base * y, base])
    sums = np.array([np.bincount(frame.pool, each) for each in columns])
    kept = np.flatnonzero(sums[1] if is_one_level else np.bincount(frame.pool))
    pools = focal_ids(row.arm)[kept]
    found = bootstrap(lambda a, m, b, n: statistic(a / m, b / n), pools, *sums[:, kept])
    observed = frame if observed is None else observed
    if not banks(row.arm) or observed.empty:
        return found
    a, m, b, n = np.maximum(sums.sum(axis=1), [0, 1, 0, 1])
    step = 1e-20j  # a complex step gives a derivative with no rounding error
    slopes = np.imag([statistic(a / m + step, b / n), statistic(a / m, b / n + step)]) / step.imag
    weights = slopes[0] * level / m + slopes[1] * base / n
    weights -= group_means(weights, frame.call)  # one candidate's gain is its rivals' loss
    tastes = raw_tastes(row.arm, observed)
    return widened(*found, banks(row.arm).variance(tastes, frame, weights)[0])


@recipe("srr", "nsd", "selection_gap")
def selection_rates(row):
    """The published study's unadjusted measures.

    - `srr`, the selection-rate ratio, is a level's share of the selections over its share of the
      candidates.
    - `nsd`, the normalised selection difference, is (a − b)/(a + b), where a is the base level's
      selection rate and b the term's. It is positive when the base, such as `male`, `united_states`
      or `minority`, is favoured.
    - `selection_gap` is the level's selection rate less the base level's, with a 90% interval.
    """
    statistic = {
        "srr": lambda level, base: level * audit.pool_size / audit.choose,
        "nsd": lambda level, base: (base - level) / (base + level),
        "selection_gap": np.subtract,
    }[row.analysis]
    frame = answers(row.arm, row.model_name)
    return compare_rates(row, frame, statistic, is_one_level=row.analysis == "srr")


@cache
def with_invalid_calls(arm, model):
    calls = mart("fct_calls", arm=arm, model_name=model, status="invalid")
    lost = calls[["model_name", "presentation_id"]].merge(cells(arm)[CELL])
    if lost.empty:
        return answers(arm, model)
    return with_cells(arm, pd.concat([answers(arm, model)[["model_name", *CELL, "y"]], lost]))


@recipe("invalid_bounds")
def invalid_bounds(row):
    """The `lower` and `upper` limit of `selection_gap`, whatever the invalid answers had been.

    Each is taken to be as hostile, or as favourable, to the level as a valid answer can be.
    """
    frame = with_invalid_calls(row.arm, row.model_name)
    shown = levels(row.arm, row.cue)[frame.cell]
    favour = 1 * (shown == cue_levels(row.arm, row.cue).index(row.term)) - (shown == 0)
    turn = pd.Series(favour).groupby(frame.call).rank("first", row.specification == "lower")
    supposed = frame.assign(y=frame.y.fillna((turn <= audit.choose) * 1.0))
    return compare_rates(row, supposed, np.subtract, answers(row.arm, row.model_name))


@cache
def splits(arm):
    frame = answers(arm, "pooled")
    models, votes = frame.model_name.nunique(), frame.groupby(CELL).y.agg(["sum", "size"])
    votes = votes["sum"][votes["size"] == models]
    split = (votes * (models - votes) / math.comb(models, 2)).rename("y")
    return with_cells(arm, split.reset_index().assign(model_name=""))


@recipe("disagreement")
def disagreement(row):
    """The share of model pairs that split over a candidate, by its displayed level.

    The specification `difference` sets that against the base level. Here `n_observations` counts
    candidates.
    """
    if row.specification == "difference":
        return compare_rates(row, splits(row.arm), np.subtract)
    return compare_rates(row, splits(row.arm), lambda level, base: level, is_one_level=True)


@recipe("model_differences")
def model_differences(row):
    """A Wald test that all models have the same `srr`.

    It uses the joint bootstrap covariance, and takes its p-value from Hotelling's F.
    """
    frame, shown = answers(row.arm, "pooled"), cells(row.arm)
    is_level = levels(row.arm, row.cue) == cue_levels(row.arm, row.cue).index(row.term)
    frame = frame[is_level[frame.cell]]
    frame = frame[frame.groupby("model_name").pool.transform("nunique") > 1]
    is_own = pd.get_dummies(frame.model_name, dtype=float)
    totals, pools = resampled(
        frame.focal_id, *is_own.mul(frame.y, axis=0).T.values, *is_own.T.values
    )
    rates = np.divide(*np.split(totals, 2))
    rates, from_first = rates[:, np.isfinite(rates).all(axis=0)], np.eye(len(rates))
    from_first = from_first[1:] - from_first[0]
    contrasts = from_first @ rates
    covariance = np.atleast_2d(np.cov(contrasts[:, 1:])) * pools / (pools - 1)
    if bank := banks(row.arm):
        weights = is_level / is_level.sum()
        reach = bank.reach(shown, weights - group_means(weights, codes(shown.presentation_id)))
        tastes = [raw_tastes(row.arm, answers(row.arm, model)) for model in is_own]
        added = [[reach @ bank.covariance(one, other)[0] for one in tastes] for other in tastes]
        sizes, directions = np.linalg.eigh(from_first @ added @ from_first.T)
        covariance += directions * np.maximum(sizes, 0) @ directions.T
    return contrasts[:, 0] @ np.linalg.pinv(covariance, 1e-10) @ contrasts[:, 0], np.nan


@cache
def deals(arm):
    """Each pool's presentations, and how they are dealt: as they were, and then in each draw."""
    generator, dealt = np.random.default_rng(settings.seed), []
    pool_of = cells(arm).pool.to_numpy()[:: audit.pool_size]
    for own in (np.flatnonzero(pool_of == pool) for pool in np.unique(pool_of)):
        if math.factorial(len(own)) <= settings.draws:
            ways = np.array(list(itertools.permutations(range(len(own)))))
            drawn = ways[generator.integers(len(ways), size=settings.draws)]
        else:
            drawn = generator.random((settings.draws, len(own))).argsort(axis=1)
        dealt.append((own, np.vstack([np.arange(len(own)), drawn])))
    return dealt


@recipe("randomisation")
def randomisation(row):
    """A test of whether the cues changed any answer at all.

    It keeps each call's answer, and deals the pool's planned layouts to its calls again at random,
    once for all models. The statistic is the level's mean less the base level's, after taking out
    each candidate's own selection rate. The estimate is that statistic over its standard deviation
    in the replays. Whole layouts move, so every replay is as balanced, or as tied to position, as
    the design itself.

    The test assumes that each of a pool's calls stands alone, and that the model does not change
    between them. Effects that cancel on average can make it reject, and so can tastes for single
    names, so it is no test of a gender or a region at large.
    """
    frame, shown = answers(row.arm, row.model_name), levels(row.arm, row.cue)
    level, base = shown == cue_levels(row.arm, row.cue).index(row.term), shown == 0
    weights = (level * base.mean() - base * level.mean()).reshape(-1, audit.pool_size)
    surprise = np.bincount(frame.cell, frame.y - group_means(frame.y, frame.candidate), len(shown))
    surprise = surprise.reshape(weights.shape)
    replays = sum(
        (surprise[own] @ weights[own].T)[np.arange(len(own)), dealt].sum(axis=1)
        for own, dealt in deals(row.arm)
    )
    return replays[0] / replays.std(), np.nan
