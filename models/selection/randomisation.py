"""A test that deals each pool's planned layouts of cues to its calls anew.

A pool's calls differ only in the layout they were dealt. If a model ignores the cues, its answers
would have been the same under any other deal. Whole layouts move, so every replay keeps whatever
the design ties together, such as subregion and position.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from math import factorial

import numpy as np

from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Codes, Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED
from citeaudit.models.results import ROUNDING, Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design, pooled

OF_THESE_BANKS = (
    "this tests only the names or institutions that were shown, so a taste for some of them also "
    "makes it reject"
)


def randomisation_test(
    design: Design, models: Sequence[Answers], settings: AnalysisSettings
) -> Iterator[Estimate]:
    terms = list(design.terms())
    weights = np.stack([_contrast_weights(design, cue, place) for cue, place, _ in terms])
    surprises = np.stack([_surprises(design, answers) for answers in models])
    generator = np.random.default_rng(settings.seed)
    statistics = np.zeros((1 + settings.draws, len(models) * len(terms)))
    by_pool = np.argsort(design.pool, kind="stable")
    for rows in np.split(by_pool, np.flatnonzero(np.diff(design.pool[by_pool])) + 1):
        scores = np.einsum("mac,tlc->almt", surprises[:, rows], weights[:, rows])
        by_call = scores.reshape(len(rows), len(rows), -1)
        deals, drawn = _deals(len(rows), settings.draws, generator)
        by_deal = np.zeros((len(deals), statistics.shape[1]))
        for by_layout, layouts in zip(by_call, deals.T, strict=True):
            by_deal += by_layout.take(layouts, axis=0)
        statistics += by_deal.take(drawn, axis=0)

    by_model = statistics.reshape(-1, len(models), len(terms)).transpose(1, 2, 0)
    is_pooled = [answers.is_pooled for answers in models]
    for name, presentation, by_term in zip(
        [*(answers.model_name for answers in models), POOLED],
        [answers.presentation for answers in (*models, pooled(models))],
        [*by_model, by_model[is_pooled].sum(axis=0)],
        strict=True,
    ):
        n = len(presentation) * design.position.shape[1]
        pools = len(np.unique(design.pool[presentation]))
        for (cue, _, level), values in zip(terms, by_term, strict=True):
            yield Estimate(
                analysis="randomisation",
                model_name=name,
                term=level,
                unit="z",
                result=_compare(values, n, pools),
                cue=cue.name,
                note=OF_THESE_BANKS if design.stimuli else None,
            )


def _deals(count: int, draws: int, generator: np.random.Generator) -> tuple[Codes, Codes]:
    """Ways to deal a pool's layouts, and which one each draw takes. Draw 0 is the actual deal."""
    if factorial(count) <= draws:  # scoring every way once is then the quicker
        return _all_deals(count), np.append(0, generator.integers(factorial(count), size=draws))
    shuffles = generator.random((draws, count)).argsort(axis=1)
    return np.vstack([np.arange(count), shuffles]), np.arange(1 + draws)


@cache
def _all_deals(count: int) -> Codes:
    return np.array(list(permutations(range(count))))


def _contrast_weights(design: Design, cue: Cue, place: int) -> Floats:
    """Weights that turn a sum into the level's mean less the base level's, up to a factor."""
    is_level, is_base = design.levels[cue.name] == place, design.levels[cue.name] == 0
    return np.asarray((is_level * is_base.mean() - is_base * is_level.mean()), dtype=float)


def _surprises(design: Design, answers: Answers) -> Floats:
    """Selection less the candidate's own rate. Zero where there is no answer."""
    pool = design.pool[answers.presentation]
    totals = np.zeros(design.candidate_ids.shape)
    np.add.at(totals, pool, answers.chosen.astype(float))
    surprises = np.zeros(design.position.shape)
    rates = totals[pool] / np.bincount(pool)[pool, None]
    surprises[answers.presentation] = answers.chosen - rates
    return surprises


def _compare(values: Floats, n: int, pools: int) -> Result:
    """The first value against all, itself included, which keeps the p-value valid."""
    spread = values.std()
    if spread < ROUNDING:
        return not_estimable("every deal of the layouts gives the same statistic", n, pools)
    p_value = float(np.mean(np.abs(values) >= abs(values[0]) - ROUNDING))
    z = float(values[0] / spread)
    return Result(estimate=z, null_value=0, p_value=p_value, n_observations=n, n_clusters=pools)
