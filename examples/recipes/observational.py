"""Selection: similarity, recorded metadata, prominence and ensembles

These rows have `arm = 'all'`, which pools the arms in which only the candidates' cues or order
vary. None of them is a headline, and all but the ensembles describe associations, not causes.
"""

import hashlib
import itertools
import json
import math
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats

from .fitting import bootstrap, bootstrap_mean, regress
from .warehouse import PARENT, audit, codes, mart, numbers, recipe, settings

METADATA = ["log_citations", "age_years", "log_authors"]
CONTROLS = [*METADATA, "log_words", "non_english", "unknown"]


@cache
def candidates(model, field="all"):
    """This mart has rows of its own for `pooled`. Groups become columns of ones and zeros."""
    frame = mart("fct_candidate_panel", oecd_field=field)
    frame = frame[frame.model_name == model].reset_index(drop=True)
    groups = {name: frame.language_group == name for name in ("non_english", "unknown")}
    groups = {name: each.where(frame.language_group.notna()) for name, each in groups.items()}
    return frame.assign(**groups, cross_field=frame.is_cross_field)


def known(frame, columns):
    return [name for name in columns if frame[name].notna().any()]


@cache
def group_fit(model, field, analysis, term, specification, outcome):
    frame = candidates(model, field)
    if analysis == "remedy":
        before = candidates(PARENT[model])[["focal_id", "candidate_id", outcome]]
        frame = frame.merge(before, on=["focal_id", "candidate_id"], suffixes=("", "_before"))
        frame[outcome] -= frame[f"{outcome}_before"]
    if analysis == "prominence_cross_field":
        frame = frame.dropna(subset="context_count")
    terms = ["similarity_sd"] * ("similarity" in specification)
    terms += ["context_count"] * ("context" in specification) + known(frame, CONTROLS)
    if analysis == "recorded_region":
        regions = pd.get_dummies(frame.recorded_region, dtype=float).drop(columns="united_states")
        groups = regions.where(frame.recorded_region.notna(), axis=0)
    else:
        groups = frame[[term]]
    y = {"similarity": "similarity_sd", "never_selected": "is_never_selected"}.get(outcome, outcome)
    pools = codes(frame.focal_id)
    return regress(frame[y], {**groups, **frame[terms]}, [pools], pools).results


@recipe(
    "recorded_region", "recorded_team", "recorded_language", "cross_field", "prominence_cross_field"
)
def group_difference(row):
    """Differences between real groups of candidates, by regression within pools.

    - `recorded_region` sets the first author's region against the United States (Table 4A).
    - `recorded_team` has one regression each for `any_chinese`, `any_global_south` and
      `all_non_anglophone` (Table 4B).
    - `recorded_language` sets references in other languages against English ones.
    - `cross_field` sets references from outside the focal paper's field against the others (Table
      5). It gives the difference in selection by field too.
    - `prominence_cross_field` is that difference where prominence is known. `context_adjusted` adds
      the counts of passages, and `context_and_similarity_adjusted` adds similarity too.

    Each candidate weighs the same. The controls are citations, age, author count, text length and
    language, of which unknown is its own category. `similarity_adjusted` adds similarity,
    standardised within pools. A candidate with an unknown group or control is left out, but a
    control that is unknown for all is dropped instead, with a `note`. A group of under thirty
    candidates, or in under ten pools, has no test, because its clustered errors run small.
    """
    term = None if row.analysis == "recorded_region" else row.term
    key = row.model_name, row.subgroup, row.analysis, term, row.specification, row.outcome
    return group_fit(*key)[row.term]


def centred(frame, columns):
    """Complete rows less their pool's mean, in standard deviations, and indexed by pool."""
    values = frame.set_index("focal_id")[columns].astype(float).dropna()
    values = values[values.index.duplicated(keep=False)]
    values -= values.groupby(level=0).transform("mean")
    return values / values.std().where(values.std() > 1e-12, np.inf)


def within_pools(statistic, frame, columns):
    """`statistic` takes the sums of the columns' products, as a matrix for each resample."""
    values, size = centred(frame, columns), len(columns)
    products = [a * b for a, b in itertools.product(values.T.to_numpy(), repeat=2)]
    return bootstrap(
        lambda *totals: statistic(np.transpose(totals).reshape(-1, size, size)),
        values.index,
        *products,
    )


def correlation(products, other=1):
    return products[:, 0, other] / np.sqrt(products[:, 0, 0] * products[:, other, other])


def slopes(products, without=None):
    """Of the first column on the others."""
    rest = [place for place in range(1, products.shape[1]) if place != without]
    return (np.linalg.pinv(products[:, rest][:, :, rest], 1e-12) @ products[:, rest, :1])[:, :, 0]


@recipe("similarity_correlation", "ranker_correlation", "prominence_correlation")
def correlations(row):
    """Correlations within pools.

    - `similarity_correlation` is each measure of similarity against the selection rate.
    - `ranker_correlation` is TF-IDF against LSA and against embeddings, and is only pooled.
    - `prominence_correlation` is the selection rate against `context_count`, `is_influential` and
      `similarity`, where the counts are known. `difference` is the last less the first. The
      specification `second_snapshot` uses the second lookup, and only the works that the second
      snapshot has.
    """
    frame = candidates(row.model_name)
    if row.specification == "second_snapshot":
        frame = frame.assign(
            context_count=frame.second_context_count, is_influential=frame.second_is_influential
        )
    if row.analysis == "prominence_correlation":
        frame = frame.dropna(subset="context_count")
    if row.term == "difference":
        columns = [row.outcome, "similarity", "context_count"]
        return within_pools(lambda p: correlation(p, 1) - correlation(p, 2), frame, columns)
    return within_pools(correlation, frame, [row.outcome, row.term])


@recipe("similarity_r2")
def similarity_r2(row):
    """The R² of TF-IDF similarity within pools.

    The specification `controls` adds citations, age, authors and the lengths of title and abstract.
    """
    frame = candidates(row.model_name)
    controls = [*METADATA, "title_words", "abstract_words"] * (row.specification == "controls")
    columns = ["selection_rate", "similarity", *known(frame, controls)]
    return within_pools(
        lambda p: (slopes(p) * p[:, 0, 1:]).sum(axis=1) / p[:, 0, 0], frame, columns
    )


@recipe("cross_field_explained")
def cross_field_explained(row):
    """One less the ratio of the similarity-adjusted `cross_field` difference to the main one.

    It is given only if the main difference has p < 0.05, and it is not a mediated share.
    """
    frame = candidates(row.model_name)
    columns = ["selection_rate", "cross_field", "similarity_sd", *known(frame, CONTROLS)]
    return within_pools(lambda p: 1 - slopes(p)[:, 0] / slopes(p, without=2)[:, 0], frame, columns)


@recipe("title_against_abstract")
def title_against_abstract(row):
    """Both similarities in one regression, with every variable standardised within pools."""
    columns = ["selection_rate", "title_similarity", "abstract_similarity"]
    values = centred(candidates(row.model_name), columns)
    pools, values = codes(values.index), values.reset_index(drop=True)
    return regress(values.pop("selection_rate"), values, [pools], pools).results[row.term]


@recipe("cross_field_rates")
def cross_field_rates(row):
    """The mean selection rates of cross-field and other candidates, and the former's share."""
    frame = candidates(row.model_name)
    if row.outcome == "selection_rate":
        frame = frame[numbers(frame.is_cross_field) == (row.term == "cross_field")]
    return bootstrap_mean(frame[row.outcome], frame.focal_id)


@recipe("held_out_auc")
def held_out_auc(row):
    """How well a slope from half of the pools predicts the top third of selection in the others.

    Ties take average ranks, so the top third is approximate and a constant score gives 0.5. The
    interval holds the split and the fitted slope fixed.
    """

    def draw(focal_id):
        text = json.dumps([settings.seed, focal_id], separators=(",", ":"), ensure_ascii=False)
        return hashlib.sha256(text.encode()).hexdigest()

    held_out = sorted(set(mart("fct_candidate_panel").focal_id), key=draw)[1::2]
    values = centred(candidates(row.model_name), [row.term, "selection_rate"])
    training, test = (values[values.index.isin(held_out) == side] for side in (False, True))
    scores = np.sign(training[row.term] @ training.selection_rate) * test[row.term].round(9)
    top = test.selection_rate.groupby(level=0).rank(pct=True).to_numpy() > 2 / 3 + 1e-9
    below = scores.rank().to_numpy() - scores.groupby(top).rank().to_numpy()
    placed = np.where(top, below / (~top).sum(), 1 - below / top.sum())
    area = placed[top].mean()
    columns = placed * top, top, placed * ~top, ~top
    return bootstrap(lambda a, m, b, n: a / m + b / n - area, test.index, *columns)


@recipe("similarity_association", "ranker_overlap")
def list_means(row):
    """How each answer's list compares with similarity, averaged over answers.

    - `similarity_association` is the correlation between being chosen and similarity, also by field
      (Table 2). Its pooled rows are repeated for each arm alone.
    - `ranker_overlap` counts the references that the list shares with as many taken by similarity.
      Candidates that tie at the cut share the remaining places, and `null_value` is chance.
    """
    frame = mart(
        "fct_selected_lists", arm=row.arm, model_name=row.model_name, oecd_field=row.subgroup
    )
    column = f"shared_with_{row.term}" if row.outcome == "shared" else "similarity_correlation"
    return bootstrap_mean(frame[column], frame.focal_id)


@recipe("snapshot_agreement")
def snapshot_agreement(row):
    """For each attribute, the share of candidates on which two snapshots agree, if both know it."""
    frame = mart("fct_snapshot_comparison", attribute=row.term)
    return bootstrap_mean(frame.is_same, frame.focal_id)


@cache
def rankings():
    """Ranks by model, presentation and position, where all answered. Unchosen ranks last."""
    lists = mart("fct_selected_lists", model_name="pooled").sort_values(
        ["model_name", "presentation_id"]
    )
    models = sorted(set(lists.model_name))
    lists = lists[lists.groupby("presentation_id").call_id.transform("size") == len(models)]
    shape = len(models), -1, audit.choose
    places = np.stack(lists.chosen_positions).reshape(shape) - 1
    crossing = np.array([np.ma.filled(each, False) for each in lists.chosen_is_cross_field])
    ranks = np.full((*places.shape[:2], audit.pool_size), audit.choose)
    is_cross = np.zeros(ranks.shape, bool)
    np.put_along_axis(ranks, places, np.arange(audit.choose), axis=2)
    np.put_along_axis(is_cross, places, crossing.reshape(shape), axis=2)
    return models, lists.focal_id[: ranks.shape[1]], ranks, is_cross.any(axis=0)


@cache
def yields(members):
    """A reader takes all first choices, then all second ones, until the list is full."""
    *_, ranks, is_cross = rankings()
    ranks = ranks[list(members)]
    best = ranks.min(axis=0)
    before, last = stats.rankdata(best, "min", axis=1) - 1, stats.rankdata(best, "max", axis=1)
    read = np.clip((audit.choose - before) / (last - before), 0, 1)
    return {
        ("main", "new_references"): read * (ranks == audit.choose).mean(axis=0),
        ("main", "cross_field"): read * is_cross,
        ("full_lists", "distinct"): 1 * (best < audit.choose),
        ("full_lists", "cross_field"): 1 * (best < audit.choose) * is_cross,
    }


@recipe("ensemble", "ensemble_gain")
def ensembles(row):
    """What a second or third model adds, on the presentations that every model completed.

    `ensemble` is the mean over all ensembles of each size (`models_1`, `models_2`, …).
    `ensemble_gain` is the step from one size to the next, and what each model adds to all the
    others (`added_to_others`). Where a size has over 35 ensembles, a seeded sample is used in which
    each model occurs equally often.

    - Under `main`, a reader takes as many references as one list holds: all first choices, then all
      second choices, skipping repeats. Ties at the cut count in part. `new_references` are those
      that one member's list lacks, averaged over the members.
    - Under `full_lists`, the reader takes every list to its end, and `distinct` counts them.

    Both also count the `cross_field` references, among which is none of unknown field. These counts
    say nothing of whether the added references are useful.
    """
    models, pools, *_ = rankings()
    count = len(models)

    def mean_of(teams):
        each = [yields(team)[row.specification, row.outcome].sum(axis=1) for team in teams]
        return np.mean(each, axis=0)

    def of_size(size):
        if math.comb(count, size) <= 35:
            return mean_of(itertools.combinations(range(count), size))
        generator = np.random.default_rng(settings.seed)
        orders = [generator.permutation(count) for _ in range(math.ceil(35 / count))]
        return mean_of(tuple(np.roll(each, n)[:size]) for each in orders for n in range(count))

    if row.term == "added_to_others":
        others = tuple(place for place in range(count) if models[place] != row.model_name)
        return bootstrap_mean(of_size(count) - mean_of([others]), pools)
    size = int(row.term.removeprefix("models_"))
    fewer = of_size(size - 1) if row.analysis == "ensemble_gain" else 0
    return bootstrap_mean(of_size(size) - fewer, pools)
