"""Search

Questions are the clusters. They weigh alike, except in shares of references or of answers. The
specification `without_focal` leaves out the answers that named or retrieved the focal paper.
"""

import math

import numpy as np
import pandas as pd

from .fitting import ratio, result
from .warehouse import PARENT, codes, mart, numbers, recipe


def searched(name, model, specification="main"):
    """A model's answers or references, never the focal paper; for `human`, the expected works."""
    if model == "human":
        known = mart("dim_search_questions").dropna(subset="expected_count").question_id
        expected = mart("fct_search_expected", status="counted")
        return expected[expected.question_id.isin(known)]
    calls = mart("fct_search_answers", model_name=model)
    if specification == "without_focal":
        calls = calls[~calls.is_focal_returned & ~calls.is_focal_retrieved]
    if name == "answers":
        return calls
    return mart("fct_search_results", is_focal=False).query("call_id in @calls.call_id")


def pooled_ratio(questions, totals, counts):
    number = codes(questions)
    return result(ratio(number, np.nan_to_num(numbers(totals)), numbers(counts), number.max() + 1))


def over_questions(values, unit=None):
    values = numbers(values.dropna())
    return result(ratio(np.arange(len(values)), values, np.ones(len(values)), len(values)), unit)


def search_counts(row, model):
    calls = searched("answers", model, row.specification).set_index("question_id")
    n = calls.filter(like="_count").astype(float).rename(columns=lambda c: c.removesuffix("_count"))
    unknown = n.unchecked * (row.specification in ("lower", "upper"))
    hits, trials = {
        "verified_share": (n.verified, n.returned - n.unchecked + unknown),
        "recall": (n.hit, n.expected),
        "precision": (n.hit, n.scored + unknown),
    }[row.outcome]
    hits = np.minimum(hits + unknown * (row.specification == "upper"), trials)
    topics = mart("dim_search_questions", topic=row.subgroup).question_id
    return [each.groupby(level=0).sum().reindex(topics, fill_value=0) for each in (hits, trials)]


@recipe("search_quality", "search_standing", "search_difference")
def search_quality(row):
    """How real and how relevant a model's references are.

    - `search_quality` gives the `verified_share` of all references, and the mean of each question's
      `recall` and `precision`. These are percentages, and are also given for the 50 largest topics.
      While lookups are open, `lower` and `upper` give their range.
    - `search_standing` is each of those less the other models' mean, on the same questions.
    - `search_difference` is each of those less one other model's.

    `without_focal` repeats them without the answers that met the focal paper.
    """
    hits, trials = search_counts(row, row.model_name)
    if row.analysis == "search_quality":
        by_reference = row.outcome == "verified_share"
        return (
            pooled_ratio(hits.index, hits, trials)
            if by_reference
            else over_questions(hits / trials)
        )
    others = set(searched("answers", "pooled").model_name) - {row.model_name}
    if row.analysis == "search_difference":
        others = [name for name in others if name.lower() == row.term]
    elif row.analysis == "remedy":
        others = [PARENT[row.model_name]]
    theirs = pd.concat([np.divide(*search_counts(row, name)) for name in others], axis=1)
    return over_questions(hits / trials - theirs.mean(axis=1))


@recipe("search_outcome", "search_length")
def search_outcome(row):
    """How the answers ended, how many met the focal paper, and how many works they named."""
    calls = searched("answers", row.model_name).query("outcome not in ('failed', 'pending')")
    calls = calls.assign(is_focal_seen=calls.is_focal_returned | calls.is_focal_retrieved)
    values = calls.get(f"is_{row.term}", calls.outcome == row.term)
    values = calls.returned_count if row.analysis == "search_length" else values
    return pooled_ratio(calls.question_id, values, values.notna())


@recipe("search_grade", "search_problem", "search_fame")
def search_grade(row):
    """The shares with each grade and problem, and the share verified by the work's citations."""
    works = searched("results", row.model_name).query("grade != 'unchecked'")
    values = works.work_id.notna() if row.term == "matched" else works.grade == row.term
    if row.analysis == "search_problem":
        values = [row.term in each for each in works.problems]
    elif row.analysis == "search_fame":
        bands = ["under_10", "10_to_99", "100_to_999", "1000_or_more"]
        band = pd.cut(numbers(works.cited_by_count), [-1, 9, 99, 999, np.inf], labels=bands)
        works = works[band == row.term]
        values = works.grade == "verified"
    return pooled_ratio(works.question_id, values, np.ones(len(works)))


def matched(model, specification="main"):
    works = searched("results", model, specification)
    return works if model == "human" else works[works.work_id.notna() & ~works.is_newer]


@recipe("search_level", "search_gap")
def search_gap(row):
    """What the matched works are like, and their gap from the same question's expected works.

    The outcomes are citations, age, team size, open access, language and the first author's
    recorded region. They are observational, and are repeated `without_focal`.
    """

    def means(works):
        language, region = works.language, works.first_author_region
        values = {
            "citations": np.log1p(numbers(works.cited_by_count)),
            "team_size": np.log(numbers(works.author_count)),
            "age": works.age_years,
            "open_access": works.is_open_access,
            "global_south": works.is_global_south,
            "non_english": np.where(language.isna(), np.nan, language != "en"),
            "region": np.where(region.isna(), np.nan, region == row.term),
        }[row.outcome]
        return pd.Series(numbers(values)).groupby(works.question_id.to_numpy()).mean()

    values = means(matched(row.model_name, row.specification))
    if row.analysis != "search_level":
        values = values - means(
            matched(PARENT[row.model_name] if row.analysis == "remedy" else "human")
        )
    return over_questions(values, row.unit)


@recipe("search_stability", "search_overlap")
def search_overlap(row):
    """The share of works that two answers have in common, between repeats and between models.

    `chance` is that of two readers who pick at random from the expected works.
    """
    pairs, pooled = mart("fct_search_overlaps"), searched("answers", "pooled").model_name
    names = pairs[["model_name", "other_model_name"]]
    is_pooled, is_repeat = names.isin(set(pooled)).all(axis=1), names.nunique(axis=1) == 1
    is_own = is_pooled if row.model_name == "pooled" else (names == row.model_name).any(axis=1)
    pairs = pairs[
        is_own & (is_repeat if row.analysis == "search_stability" else is_pooled & ~is_repeat)
    ]
    column = "overlap" if row.term == "observed" else "chance_overlap"
    return over_questions(pairs.groupby("question_id")[column].mean())


@recipe("search_concentration")
def search_concentration(row):
    """How often references for two questions name one work, beside the expected works' rate."""
    works, other = matched(row.model_name), matched("human")
    if row.term == "expected_works":
        works, other = other, works
    works = works[works.question_id.isin(other.question_id) | other.empty]
    shares = pd.crosstab(works.question_id, works.work_id, normalize="index").to_numpy()
    same, n = shares @ shares.T * 10_000, len(shares)
    np.fill_diagonal(same, 0)
    leaving_one_out = (same.sum() - 2 * same.sum(axis=1)) / ((n - 1) * (n - 2))
    return same.sum() / (n * (n - 1)), math.sqrt((n - 1) * leaving_one_out.var())
