"""Whether the same works come back: on asking again, from other models, for other questions."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED
from citeaudit.models.means import Mean
from citeaudit.models.results import Result, clustered, not_estimable
from citeaudit.models.search.searches import Searches, row_of

_OVERLAPS = ["question_id", "model_name", "other_model_name", "overlap", "chance_overlap"]


def overlaps(data: Searches) -> Iterator[Estimate]:
    """Beside each stands that of two readers who pick at random from the expected works."""
    pairs = data.read("fct_search_overlaps", _OVERLAPS)
    one, other = (pairs[column].astype(str) for column in ("model_name", "other_model_name"))
    is_pooled = one.isin(data.pooled) & other.isin(data.pooled)
    for name, source in data.main.items():
        is_own = is_pooled if name == POOLED else (one == name) | (other == name)
        samples = {
            "search_stability": pairs[is_own & (one == other)],
            "search_overlap": pairs[is_own & is_pooled & (one != other)],
        }
        for analysis, own in samples.items():
            rivals = [data.main[POOLED]] * (analysis == "search_overlap")
            for term, column in (("observed", "overlap"), ("chance", "chance_overlap")):
                if own[column].notna().any():
                    result = Mean.over_papers(data.means(own, own[column])).result().scaled(100)
                    fields = {"analysis": analysis, "outcome": "overlap", "term": term}
                    yield row_of(source, result, *rivals, unit="percent", **fields)


def concentration(data: Searches) -> Iterator[Estimate]:
    """Of a model's works and of the expected ones, on the same questions."""
    for source in data.main.values():
        sides = {"returned": source.matched}
        if len(expected := data.expected):
            sides = {
                "returned": source.matched[source.matched["question"].isin(expected["question"])],
                "expected_works": expected[expected["question"].isin(source.matched["question"])],
            }
        for term, works in sides.items():
            yield row_of(
                source,
                same_work_chance(works["question"], works["work_id"]).scaled(10_000),
                analysis="search_concentration",
                outcome="same_work",
                term=term,
                unit="per_10000",
                limits=(0, math.inf),
            )


def same_work_chance(questions: pd.Series, works: pd.Series) -> Result:
    """That a reference for one question and a reference for another name the same work.

    Unlike a count of distinct works or a Gini index, it does not move with the length of the
    lists. Its error is the jackknife's.
    """
    question, work = (pd.factorize(each)[0] for each in (questions, works))
    if (count := question.max(initial=-1) + 1) < 3:
        return not_estimable("it takes three questions", len(question), count)
    weight = 1 / np.bincount(question)[question]
    cell = pd.factorize(question * (work.max() + 1) + work)[0]
    elsewhere = np.bincount(work, weight)[work] - np.bincount(cell, weight)[cell]
    with_others = np.bincount(question, weight * elsewhere) / (count - 1)
    error = 2 * with_others.std() * math.sqrt(count - 1) / (count - 2)
    return clustered(with_others.mean(), error, len(question), count)
