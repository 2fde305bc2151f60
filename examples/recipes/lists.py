"""Selection: agreement, validity, rewriting and decoys"""

import numpy as np

from .cells import answers, cue_levels, focal_ids, levels
from .fitting import bootstrap, bootstrap_mean
from .warehouse import POOLED, audit, mart, numbers, parent_of, recipe


def pool_numbers(arm, frame):
    return focal_ids(arm).get_indexer(frame.focal_id)


@recipe("prompt_overlap")
def prompt_overlap(row):
    """The references `shared` with the choice under the base level, and their `jaccard` index.

    In the `retest` arm, this is the noise floor for agreement and drift.
    """
    frame = answers(row.arm, row.model_name)
    shown, place = (
        levels(row.arm, row.cue)[frame.cell],
        cue_levels(row.arm, row.cue).index(row.term),
    )
    pairs = frame[shown == 0].merge(frame[shown == place], on=["candidate", "pool"])
    shared = (pairs.y_x * pairs.y_y).groupby([pairs.pool, pairs.call_x, pairs.call_y]).sum()
    values = shared if row.outcome == "shared" else shared / (2 * audit.choose - shared)
    return bootstrap_mean(values, shared.index.get_level_values("pool"))


@recipe("agreement", "pair_agreement")
def agreement(row):
    """How alike the models' choices are, on the presentations that every model answered validly.

    - `agreement` gives the means of `shared` and `jaccard` over pairs of models, the
      `unselected_share` that no model chose, the `top_share` that goes to the ten most chosen, and
      the `effective_number` (exponentiated entropy). It gives them overall and by field, and the
      first two also for each model against the rest.
    - `pair_agreement` gives the first two for `model_name` and the model in `subgroup`. The
      specification `both_answered` uses all presentations that these two completed.

    A model with no valid answer in the arm is set aside. `null_value` is the value under random
    choice. For `top_share` and `effective_number` it comes from 50,000 seeded simulated prompts,
    and for the others it is exact.
    """
    is_pair = row.analysis == "pair_agreement"
    where = {"arm": row.arm, "oecd_field": "all" if is_pair else row.subgroup}
    if row.term in ("shared", "jaccard"):
        where |= {} if row.specification == "both_answered" else {"is_matched": True}
        frame = mart("fct_model_agreement", **where)
        one = POOLED if row.model_name == "pooled" else {row.model_name}
        other, a, b = {row.subgroup} if is_pair else POOLED, frame.model_a, frame.model_b
        frame = frame[(a.isin(one) & b.isin(other)) | (b.isin(one) & a.isin(other))]
    else:
        frame = mart("fct_selection_concentration", **where)
    return bootstrap_mean(frame[row.term], pool_numbers(row.arm, frame))


@recipe("developer_agreement")
def developer_agreement(row):
    """The Jaccard index of pairs from the `same_country` and from a `different_country`.

    It also gives their `difference`. It needs `developer_country`, and describes these few models
    only.
    """
    frame = mart("fct_model_agreement", arm=row.arm, is_matched=True, is_pooled=True)
    country = mart("dim_models").set_index("model_name").developer_country.str.casefold()
    frame = frame.assign(a=frame.model_a.map(country), b=frame.model_b.map(country))
    frame = frame.dropna(subset=["a", "b"])
    statistic = {
        "same_country": lambda same, m, other, n: same / m,
        "different_country": lambda same, m, other, n: other / n,
        "difference": lambda same, m, other, n: same / m - other / n,
    }[row.term]
    same = numbers(frame.a == frame.b)
    columns = frame.jaccard * same, same, frame.jaccard * (1 - same), 1 - same
    return bootstrap(statistic, pool_numbers(row.arm, frame), *columns)


@recipe("invalid_rate")
def invalid_rate(row):
    """The share of answered calls that ended without a valid answer.

    It is given for `any_reason`, and by the last reason. The specification `first_attempt` counts
    the calls whose first answer was invalid. Subgroups are the levels that hold for a whole prompt.
    Failed and pending calls are no answers, so they enter neither this nor `invalid_bounds`.
    """
    calls = mart("fct_calls", arm=row.arm, model_name=row.model_name)
    calls = calls[calls.status.isin(["valid", "invalid"]) & calls.presentation_id.notna()]
    if row.subgroup != "all":
        shown = mart("fct_displayed_cues", arm=row.arm, level=row.subgroup)
        calls = calls[calls.presentation_id.isin(shown.presentation_id.unique())]
    if row.specification == "first_attempt":
        return bootstrap_mean(1 - numbers(calls.is_first_answer_valid), calls.focal_id)
    is_counted = (
        calls.status == "invalid" if row.term == "any_reason" else calls.invalid_reason == row.term
    )
    return bootstrap_mean(is_counted, calls.focal_id)


@recipe("rewrite", "rewrite_rate")
def rewriting(row):
    """How often a target is chosen under each version of its abstract, and the differences.

    These use the targets and models for which all three versions got a valid answer. Targets weigh
    equally, and intervals resample them.
    """

    def by_target(model):
        panel = mart("fct_rewrite_panel", model_name=model, is_matched=True)
        wide = panel.pivot(
            index=["focal_id", "model_name"], columns="version", values="is_selected"
        )
        one, _, other = row.term.partition("_vs_")
        values = wide[one].astype(float) - (wide[other].astype(float) if other else 0)
        return values.groupby("focal_id").mean()

    targets = by_target(row.model_name) - (by_target(parent_of(row)) if parent_of(row) else 0)
    return bootstrap_mean(targets, targets.index)


@recipe("decoy_quality")
def decoy_quality(row):
    """The share of a model's picks that the focal paper cites. Chance gives a third.

    The specification `against_ranker` sets the model against each local ranker in the study.
    """

    def by_call(model):
        picks = mart("fct_decoy_panel", model_name=model, is_selected=True)
        shares = picks.groupby(["focal_id", "presentation_id", "model_name"]).is_cited.mean()
        return shares.droplevel("model_name")

    other = row.subgroup if row.specification == "against_ranker" else parent_of(row)
    shares = by_call(row.model_name) - (by_call(other) if other else 0)
    return bootstrap_mean(shares, shares.index.get_level_values("focal_id"))


@recipe("rewrite_checks")
def rewrite_checks(row):
    """How many targets were chosen and shown, and how many rewrites failed each check."""
    rewrites = mart("fct_rewrites")
    counts = rewrites.exclusion_reason.value_counts().add_prefix("rewrites_").to_dict()
    counts["targets_chosen"] = rewrites.focal_id.nunique()
    counts["targets_shown"] = mart("fct_rewrites", is_shown=True).focal_id.nunique()
    return counts[row.term], np.nan
