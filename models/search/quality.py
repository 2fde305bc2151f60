"""Whether a model's references are real, and whether they are the expected ones."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from citeaudit.core.search.figures import COMPARED
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.means import Mean
from citeaudit.models.results import Result
from citeaudit.models.search.searches import Searches, Source, numbers, plain_row, row_of, shares

MAX_TOPICS = 50  # the largest get rows of their own

_MAX_UNSCORED = 0.05  # before a row says so
_LEVEL = {"analysis": "search_quality", "term": "level", "unit": "percent"}

Counts = tuple[Floats, Floats]  # for each question, the hits and what they are out of


def measured(data: Searches) -> tuple[str, ...]:
    return COMPARED if data.has_expected else COMPARED[:1]


def counts(data: Searches, answers: pd.DataFrame, outcome: str, bound: str = "") -> Counts:
    """A `lower` bound takes every unchecked reference for a miss, and an `upper` for a hit."""

    def column(name: str) -> Floats:
        return numbers(answers[f"{name}_count"])

    unchecked = column("unchecked") * bool(bound)
    hits = column("verified" if outcome == "verified_share" else "hit")
    trials = {
        "verified_share": column("returned") - column("unchecked") + unchecked,
        "recall": column("expected"),
        "precision": column("scored") + unchecked,
    }[outcome]
    hits = np.minimum(hits + unchecked * (bound == "upper"), trials)
    return data.sums(answers, hits), data.sums(answers, trials)


def by_question(data: Searches, source: Source, outcome: str) -> Floats:
    return shares(*counts(data, source.answers, outcome))


def quality(data: Searches) -> Iterator[Estimate]:
    topics = _topics(data)
    for source in (each for sample in data.samples.values() for each in sample.values()):
        for outcome in measured(data):
            totals, trials = counts(data, source.answers, outcome)
            row = row_of(source, _level(outcome, totals, trials), outcome=outcome, **_LEVEL)
            yield with_unscored(row, source)
            if source.specification != "main":
                continue
            for topic, own in topics.items():
                result = _level(outcome, totals[own], trials[own])
                yield row_of(source, result, outcome=outcome, subgroup=topic, **_LEVEL)
            for bound in ("lower", "upper") if source.unchecked else ():
                result = _level(outcome, *counts(data, source.answers, outcome, bound))
                yield plain_row(source, result, outcome=outcome, specification=bound, **_LEVEL)


def with_unscored(row: Estimate, *sources: Source) -> Estimate:
    """We may read a model's good answers more readily than its bad ones."""
    lost = max(each.unscored for each in sources)
    if lost <= _MAX_UNSCORED:
        return row
    whose = "one model's" if sources[1:] else "the"
    return row.noting(f"{lost:.0%} of {whose} answers were unreadable or cut off, and are left out")


def _level(outcome: str, totals: Floats, trials: Floats) -> Result:
    """References weigh alike in the verified share, and questions in recall and precision."""
    if outcome == "verified_share":
        return Mean.of(totals, trials, trials.sum()).result().scaled(100)
    return Mean.over_papers(shares(totals, trials)).result().scaled(100)


def _topics(data: Searches) -> dict[str, np.ndarray]:
    """Each one's questions. In the marts, `all` is no topic."""
    found = data.questions.groupby("topic", observed=True).indices
    largest = sorted(found, key=lambda topic: (-len(found[topic]), topic))[:MAX_TOPICS]
    several = [topic for topic in largest if len(found[topic]) > 1 and topic != "all"]
    return {topic: found[topic] for topic in several if len(found[topic]) < len(data.questions)}
