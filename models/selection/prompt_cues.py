"""How a change to the whole prompt changes the chosen set."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap_means
from citeaudit.models.columns import Floats, as_floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.regression import fit_linear
from citeaudit.models.results import not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.chance import random_pair

NO_PAIRS = "no pool has this outcome under both the level and the base level"


def read_traits(marts: Marts, design: Design) -> dict[tuple[str, str], Floats]:
    """By outcome and unit, a value for each pool's candidates. NaN where it is unknown."""
    key = ["focal_id", "candidate_id"]
    frame = marts.read("fct_pool_candidates", [*key, "similarity", "is_cross_field"])
    shape = design.candidate_ids.shape
    wanted = [design.pools.index.repeat(shape[1]), design.candidate_ids.ravel()]
    frame = frame.astype(dict.fromkeys(key, object)).set_index(key)
    frame = frame.reindex(pd.MultiIndex.from_arrays(wanted))
    similarity = pd.DataFrame(as_floats(frame["similarity"]).reshape(shape).T)
    return {
        ("similarity", "sd"): ((similarity - similarity.mean()) / similarity.std()).to_numpy().T,
        ("cross_field", "pp"): 100 * as_floats(frame["is_cross_field"]).reshape(shape),
    }


def prompt_effects(
    design: Design, answers: Answers, traits: dict[tuple[str, str], Floats]
) -> Iterator[Estimate]:
    """The chosen set's mean trait under each level, less the same model's under the base level."""
    pool = design.pool[answers.presentation]
    asker = pd.Series(answers.model * len(design.pools) + pool)
    for (outcome, unit), trait in traits.items():
        means = pd.DataFrame(np.where(answers.chosen, trait[pool], np.nan)).mean(axis=1)
        for cue, place, level in design.terms():
            shown = design.levels[cue.name][answers.presentation, 0]
            is_level = np.select([shown == place, shown == 0], [1, 0], np.nan)
            fit = fit_linear(means, pd.DataFrame({level: is_level}), [asker], pd.Series(pool))
            yield Estimate(
                analysis="prompt_effect",
                outcome=outcome,
                term=level,
                unit=unit,
                result=fit[level] if fit[level].n_observations else not_estimable(NO_PAIRS),
                cue=cue.name,
            )


def prompt_overlap(
    design: Design, answers: Answers, settings: AnalysisSettings
) -> Iterator[Estimate]:
    """How much of its choice under the base level a model keeps under each other level."""
    calls = pd.DataFrame({"model": answers.model, "pool": design.pool[answers.presentation]})
    chance = random_pair(design.position.shape[1], design.choose)
    for cue, place, level in design.terms():
        shown = design.levels[cue.name][answers.presentation, 0]
        base, other = (calls[shown == side].reset_index() for side in (0, place))
        pairs = base.merge(other, on=["model", "pool"])
        both = answers.chosen[pairs["index_x"]] & answers.chosen[pairs["index_y"]]
        shared = both.sum(axis=1)
        jaccard = shared / (2 * design.choose - shared)
        means = bootstrap_means(pairs["pool"], settings, shared=shared, jaccard=jaccard)
        for outcome, unit in (("shared", "references"), ("jaccard", "share")):
            result = not_estimable(NO_PAIRS) if pairs.empty else means[outcome]
            yield Estimate(
                analysis="prompt_overlap",
                outcome=outcome,
                term=level,
                unit=unit,
                result=replace(result, null_value=chance[outcome]),
                cue=cue.name,
            )
