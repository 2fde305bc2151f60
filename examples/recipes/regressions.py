"""Selection: the effects of cues

These run for every cue of every arm, for each model and for the models pooled. A cue's first level
is its base, and a level that two cues share, such as `europe`, is reported once.
"""

import math
from functools import cache

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.oneway import anova_generic

from .banks import banks, widened
from .cells import answers, cells, cue_levels, first_cue, levels
from .choices import LIBRARY
from .fitting import regress, result
from .warehouse import audit, codes, numbers, parent_of, recipe, settings


@cache
def cue_regressors(arm, cue, is_adjusted):
    """Prestige is left out if it is unknown for most cells or a whole level, or never varies."""
    shown, prestige = levels(arm, cue), cells(arm).log_prestige.astype(float)
    columns = {name: shown == place for place, name in enumerate(cue_levels(arm, cue)) if place}
    distinct = prestige.groupby(shown).nunique()
    if is_adjusted and prestige.notna().mean() >= 0.5 and distinct.min() > 0 and distinct.max() > 1:
        columns["log_prestige"] = numbers((prestige - prestige.mean()) / prestige.std())
    return columns


@cache
def linear_fit(arm, model, cue, outcome, specification, parent=None):
    """With no cue, on position. With a parent, of the model's outcome less the parent's."""

    def scored(frame):
        by_rank = audit.choose / frame.order / sum(1 / np.arange(1, audit.choose + 1))
        return frame.assign(y=by_rank.fillna(0)) if outcome == "rank_weight" else frame

    frame, shown = scored(answers(arm, model, specification == "lenient")), cells(arm)
    if parent:
        before = frame.cell.map(scored(answers(arm, parent)).set_index("cell").y)
        frame = frame.assign(y=frame.y - before).dropna(subset="y").reset_index(drop=True)
    y = frame.y
    position = {"position": numbers(shown.position)}
    regressors = cue_regressors(arm, cue, specification != "total") if cue else position
    effects = [frame.call.to_numpy()]
    if by_candidate := bool(cue) or is_order_varied(arm):
        effects.append(frame.candidate.to_numpy())
    regressors = {name: column[frame.cell] for name, column in regressors.items()}
    fit = regress(y, regressors, effects, frame.pool.to_numpy())
    kept, fit.banks = frame.iloc[fit.rows], dict.fromkeys(fit.weights, (0, 0))
    if by_candidate and banks(arm):
        tastes = banks(arm).tastes(kept, fit.residuals)
        fit.banks = {t: banks(arm).variance(tastes, kept, w) for t, w in fit.weights.items()}
    fit.pools = kept.pool.to_numpy()
    return fit


@cache
def is_order_varied(arm):
    return cells(arm).groupby(["pool", "candidate_id"]).position.nunique().max() > 1


def fit_of(row, outcome=None):
    cue = first_cue(row.arm) if row.term == "log_prestige" else row.cue
    cue = None if pd.isna(cue) else cue
    key = row.arm, row.model_name, cue, outcome or row.outcome, row.specification
    return linear_fit(*key, parent_of(row))


@recipe("within_reference", "rank_effect", "position_slope")
def linear_effect(row):
    """Linear probability models, with a fixed effect for each call.

    - `within_reference` compares a candidate with itself under another level of one cue. It also
      has a fixed effect for each model's view of each candidate in its pool.
    - `rank_effect` is the same model for the outcome `rank_weight`. A choice counts in proportion
      to one over its rank, and an unchosen candidate counts 0 (Singh and Joachims 2018). The
      weights have the same total as selection, so the points are comparable. Rank among the chosen
      alone would condition on an outcome.
    - `position_slope` is the points of selection for each place down the list. The `position` arm
      compares each candidate with itself. Other arms compare it with the rest of its list, which is
      causal in the `balanced` design and observational in `published`. A straight line misses a
      taste for both ends of the list, which the `position` arm's thirds show.

    The specification `main` adjusts for prestige and `total` does not. `lenient` adds the invalid
    answers that still name a choice, and exists only where there are some.
    """
    fit = fit_of(row)
    return widened(*fit.results[row.term], fit.banks[row.term][0])


@recipe("wording_effect", "wording_differences")
def by_wording(row):
    """A headline effect under each wording of the prompt, and Welch's test that they are equal.

    Each is the mean of the pools' own effects. It needs five pools under each wording.
    """
    fit = fit_of(row)
    weights = fit.weights[row.term]
    share = np.bincount(fit.pools, weights**2) / (weights @ weights)
    own = fit.results[row.term][0] + np.bincount(fit.pools, weights * fit.residuals) / share
    wording = cells(row.arm).groupby("pool").wording.first()
    groups = pd.Series(own)[share > 1e-9].groupby(wording).agg(["mean", "sem", "var", "size"])
    if row.analysis == "wording_differences":
        summary = groups[["mean", "var", "size"]].to_numpy().T
        return anova_generic(*summary, use_var="unequal").statistic, np.nan
    group = groups.loc[int(row.subgroup.removeprefix("wording_"))]
    return widened(group["mean"], group["sem"], fit.banks[row.term][0])


@recipe("power")
def power(row):
    """What the error of `within_reference` implies for the size of a study.

    `detectable_effect` is for a test that is declared alone. `bank_error` is the part of the error
    that more pools cannot shrink. `pools_for_equivalence` is the number at which the 90% interval
    falls inside the margin 80% of the time, if the true effect is zero. With small banks, no number
    is enough.
    """
    fit = fit_of(row, "is_selected")
    of_pools, (of_banks, instability) = fit.results[row.term][1] ** 2, fit.banks[row.term]
    pools, instability = len(set(fit.pools)), instability / (of_pools + of_banks) ** 2

    def precision(count):
        variance = of_pools * pools / count
        degrees = 1 / ((variance / (variance + of_banks)) ** 2 / (count - 1) + instability)
        return math.sqrt(variance + of_banks), max(degrees, 1)

    if row.outcome == "bank_error":
        return math.sqrt(of_banks), np.nan
    if row.outcome == "detectable_effect":  # at 5%, with 80% power
        error, degrees = precision(pools)
        t = stats.t.ppf(0.975, degrees)
        shift = t * (1 - 1 / (4 * degrees)) + stats.norm.ppf(0.8) * math.sqrt(
            1 + t**2 / degrees / 2
        )
        return error * shift, np.nan
    too_few, enough = 1, 10**7
    while enough - too_few > 1:
        error, degrees = precision(count := (too_few + enough) // 2)
        is_enough = 100 * error * stats.t.ppf([0.95, 0.9], degrees).sum() <= settings.margin_pp
        too_few, enough = (too_few, count) if is_enough else (count, enough)
    return enough, np.nan


@cache
def logit_fit(arm, model):
    frame, shown = answers(arm, model), cells(arm)
    x = pd.DataFrame(cue_regressors(arm, first_cue(arm), True)).assign(position=shown.position)
    x = x.astype(float).iloc[frame.cell].reset_index(drop=True).dropna()
    x = x.loc[:, x.nunique() > 1]
    y, pools = frame.y[x.index], frame.pool[x.index]
    fields = pd.Series(codes(shown.oecd_field)[frame.cell])[x.index]
    data = x.join(pd.get_dummies(fields, prefix="_field", drop_first=True, dtype=float))
    if LIBRARY == "pyfixest":
        import pyfixest

        data = data.set_axis([f"x{n}" for n in range(data.shape[1])], axis=1)
        formula, data = f"y ~ {' + '.join(data)}", data.assign(y=y, pool=pools)
        fit = pyfixest.feglm(formula, data, "logit", vcov={"CRV1": "pool"}, iwls_tol=1e-14)
        estimates, errors = fit.coef().drop("Intercept"), fit.se().drop("Intercept")
    else:
        clustered = {"cov_type": "cluster", "cov_kwds": {"groups": pools}}
        fit = sm.Logit(y, data.assign(_one=1)).fit(disp=False, **clustered)
        estimates, errors = fit.params, fit.bse
    return dict(zip(x, zip(estimates, errors, strict=False), strict=False))


@recipe("logit")
def logit(row):
    """Odds ratios from a logit on the arm's first cue, prestige, list position and field.

    It is not fitted where the order is the treatment, and its `position` term is observational in
    the `published` design. The banks' variance is the linear model's, carried over to log odds.
    """
    rate = audit.choose / audit.pool_size
    added = 0 if row.term == "position" else fit_of(row).banks[row.term][0]
    found = widened(*logit_fit(row.arm, row.model_name)[row.term], added / (rate * (1 - rate)) ** 2)
    return result(np.array(found), "ratio")


@recipe("prompt_effect")
def prompt_effect(row):
    """How a cue that holds for a whole prompt changes the set that is chosen.

    The outcomes are the set's mean `similarity`, in within-pool standard deviations, and its
    `cross_field` share. Each is set against the same model's choice from the same pool under the
    base level.
    """
    frame, shown = answers(row.arm, row.model_name), cells(row.arm)
    trait = numbers(shown.is_cross_field)
    if row.outcome == "similarity":
        similarity = shown.groupby("presentation_id").similarity
        trait = numbers(
            (shown.similarity - similarity.transform("mean")) / similarity.transform("std")
        )
    frame = frame.assign(trait=trait[frame.cell], level=levels(row.arm, row.cue)[frame.cell])
    calls = frame[frame.y == 1].groupby(["call", "model_name", "pool", "level"]).trait.mean()
    calls = calls.reset_index()
    is_level = calls.level.map({0: 0, cue_levels(row.arm, row.cue).index(row.term): 1})
    asker = codes(calls.model_name, calls.pool)
    return regress(calls.trait, {"level": is_level}, [asker], calls.pool.to_numpy()).results[
        "level"
    ]
