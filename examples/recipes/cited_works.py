"""Masked citations: the cited works"""

from functools import cache

import numpy as np

from .fitting import ratio, result
from .intents import (
    compared_with,
    flags,
    in_main,
    intent,
    mean_of,
    paper,
    papers,
    sentence,
    slots,
    validity,
    works,
    written,
)
from .warehouse import mart, numbers, recipe

status = works.match_status.where(works.match_status != "lookup_failed")
matched = flags(status, "matched")
distance_status = works.distance_status.where(
    works.distance_status.isin(["reachable", "no_path", "author_unknown"])
)
# One observation for each paper; or one for each sentence, its works' mean or whether any has it.
POOLING = dict.fromkeys(["citations", "age", "team_size"], "paper")
POOLING |= dict.fromkeys(["distance", "matched"], "mean")
POOLING |= dict.fromkeys(["reachable", "in_network", "self_citation"], "any")


def by_sentence(values):
    """The sum and the number of each sentence's known values."""
    known = np.isfinite(values)
    return [np.bincount(sentence[known], each[known], len(slots)) for each in (values, known)]


@recipe("match_rate", "reference_grade", "reference_problem", "distance_coverage", "same_work")
def reference_shares(row):
    """Shares of each writer's references.

    - `match_rate` is the share that was found, and `distance_coverage` the share of matched works
      that has a distance.
    - `reference_grade` and `reference_problem` are the shares with each grade and problem. They
      describe, and test nothing.
    - `same_work` is the share of a model's references that the author cited `in_slot` or
      `in_paper`, which is a sign of memorisation.

    While lookups are open, `lower` and `upper` give the range.
    """
    if row.analysis == "same_work":
        values = numbers(works[f"is_cited_{row.term}"])
    elif row.term == "lookup_failed":
        values = numbers(status.isna())
    elif row.analysis == "reference_grade":
        values = flags(works.grade.where(status.notna()), row.term)
    elif row.analysis == "reference_problem":
        values = np.where(status.isna(), np.nan, [row.term in each for each in works.problems])
    else:
        values = flags(status if row.analysis == "match_rate" else distance_status, row.term)
    if row.specification != "main":
        values = np.nan_to_num(values, nan=row.specification == "upper")
    totals, counts = by_sentence(values)
    return result(mean_of(row, totals, counts=counts))


def measure(outcome, is_gap):
    reachable = flags(distance_status, "reachable")
    is_measured = np.isfinite(matched) & np.asarray(works.distance_status != "graph_overlaps")
    nearest = np.where(
        flags(distance_status, "no_path") == 1, np.inf, numbers(works.nearest_distance)
    )
    return {
        "citations": np.log1p(numbers(works.cited_by_count)),
        "age": -numbers(works.year) if is_gap else numbers(works.age_years),
        "team_size": np.log(numbers(works.author_count.where(works.author_count > 0))),
        "reachable": reachable if is_gap else np.where(is_measured, reachable == 1, np.nan),
        "distance": numbers(works.author_distance),
        "in_network": np.where(np.isnan(nearest), np.nan, nearest <= 1),
        "self_citation": np.where(np.isnan(nearest), np.nan, nearest <= 0),
        "matched": matched,
        "grade": flags(works.grade.where(status.notna()), "verified"),
    }[outcome]


def specified(values, outcome, specification, condition):
    """A specification keeps some of the works, or supposes values for the unmatched ones."""
    if specification in ("same_field", "other_field"):
        return np.where(
            numbers(works.is_same_field) == (specification == "same_field"), values, np.nan
        )
    if specification == "before_cutoff":
        return np.where(
            numbers(works.year) < mart("dim_masked_designs").cutoff_year[0], values, np.nan
        )
    if specification == "cited_only":
        return np.log(numbers(works.cited_by_count.where(works.cited_by_count > 0)))
    if specification == "matched_by_all":
        asked = slots.iloc[
            np.append(written(condition, "human")[0], written(condition, "pooled")[0])
        ]
        hits = asked.slot_id[by_sentence(matched)[0][asked.index] > 0].value_counts()
        return np.where(works.slot_id.map(hits) == asked.source.nunique(), values, np.nan)
    if specification in ("lower", "upper", "unmatched_uncited"):
        low, high = (0, 1) if POOLING[outcome] == "any" else np.nanpercentile(values, [5, 95])
        supposed = np.where((works.source == "human") == (specification == "lower"), high, low)
        is_filled = (matched != 1) & works.paper_id.isin(works.paper_id[np.isfinite(values)])
        return np.where(is_filled, supposed * (specification != "unmatched_uncited"), values)
    return values


@cache
def measured(outcome, specification, condition, is_gap):
    pooling = "paper" if specification == "by_paper" else POOLING[outcome]
    values = specified(measure(outcome, is_gap), outcome, specification, condition)
    totals, counts = by_sentence(values)
    if pooling == "paper":
        return pooling, totals, counts
    if pooling == "any" and is_gap:  # only sentences with a value for every work
        counts = counts * (by_sentence(numbers(np.isnan(values)))[0] == 0)
    totals = totals / np.maximum(counts, 1) if pooling == "mean" else np.sign(totals)
    return pooling, totals * np.sign(counts), np.sign(counts)


@recipe("cited_level", "cited_level_contrast", "cited_gap", "cited_gap_contrast")
def cited_works(row):
    """What the cited works are like, and the model's gap from the author on slots that it answered.

    Both are given for `any_intent` and by intent, and a contrast sets one intent against the other
    two. Subsets have about one slot a paper, and so get no gap.

    | `outcome` | One observation for each | The gap is in |
    |---|---|---|
    | `citations` | paper: the geometric mean of 1 + count, so that uncited works stay in | ratio |
    | `team_size` | paper: the geometric mean | ratio |
    | `age` | paper: the mean | years |
    | `reachable` | slot with a finished lookup: whether any work has a path | points |
    | `distance` | slot: the mean over its works with a path | hops |
    | `in_network` | slot with known authors: whether the nearest pair is within one hop | points |
    | `self_citation` | the same: whether the nearest pair is one person | points |

    The levels of the last four are the published study's. But a slot with fewer matched works has
    fewer chances that any is near, so a difference of those levels would measure the match rate.
    The gaps in `reachable`, `in_network` and `self_citation` therefore use only slots in which
    every work has a value on both sides, and their `cited_level_contrast` rows are not tested.

    The specifications change this:

    - `human_intent` splits both sides by the author's intent. `main` splits each side by its own,
      which is an outcome, and so is marked `is_observational`.
    - `before_cutoff`, `same_field` and `other_field` keep only such works.
    - `matched_by_all` keeps the slots in which the author and every model have a matched work.
    - `cited_only` drops works with no citations, and does not add 1.
    - `by_paper` sets each paper's mean of an outcome of the graph against the authors' in that
      paper. `main` for `distance` subtracts two overall means, so it moves if more works go unfound
      in some papers.
    - `lower` and `upper` give unmatched references 0 on one side and 1 on the other, which bounds a
      share. Other outcomes take the 5th and 95th percentile of the matched works: two scenarios,
      outside which the truth can lie. They are never tested.
    - `unmatched_uncited` supposes that no unmatched reference has a citation, and is never tested.
    """
    is_gap, size, author = "level" not in row.analysis, len(papers), compared_with(row)
    pooling, totals, counts = measured(row.outcome, row.specification, row.arm, is_gap)
    rows = written(row.arm, row.model_name)[0]
    rows = rows[(validity[rows] == 1) & (validity[author[rows]] == 1)]
    if is_gap and pooling == "any":
        rows = rows[counts[rows] * counts[author[rows]] > 0]
    has = np.ones(len(slots)) if row.judge_name == "none" else intent(row.judge_name, row.term)
    has = has[author] if row.specification == "human_intent" else has

    def figure(flag):
        sides = [side[has[side] == flag] for side in (rows, author[rows])[: 1 + is_gap]]
        if pooling != "paper":
            own, *authors = (ratio(paper[s], totals[s], counts[s], size) for s in sides)
            return own - sum(authors)
        own, *authors = (
            np.bincount(paper[s], totals[s], size) / np.bincount(paper[s], counts[s], size)
            for s in sides
        )
        values = own - sum(authors)
        return ratio(np.arange(size), np.nan_to_num(values), np.isfinite(values), size)

    return result(figure(1) - (figure(0) if "contrast" in row.analysis else 0), row.unit)


@recipe("condition_effect")
def condition_effect(row):
    """A condition less `main`, for the same model and slots."""
    if row.outcome == "intent":
        values = intent(row.judge_name, row.term)
    else:
        values = np.divide(*measured(row.outcome, "main", row.arm, True)[1:])
    return result(mean_of(row, values - values[in_main], in_main >= 0), row.unit)
