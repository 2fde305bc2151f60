"""What people's labels on a random sample of the audit's own sentences show and correct.

A judged share is corrected by adding the mean of (person - judge) over the sampled sentences of
the same source. That is prediction-powered inference (Angelopoulos et al. 2023), and it assumes
nothing about how the judge errs.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from citeaudit.core.masked.records import INTENTS, MAJORITY, MIN_LABELS
from citeaudit.core.study.masked import MAIN
from citeaudit.models.columns import UNKNOWN, Codes
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.sentences import Group, Sentences
from citeaudit.models.means import Mean
from citeaudit.models.results import Result, not_estimable

NO_SAMPLE = "people have labelled no sentence drawn by `citeaudit sample`"
TOO_FEW_LABELS = f"people have labelled fewer than {MIN_LABELS} sampled sentences of a source"


def people_shares(data: Sentences) -> Iterator[Estimate]:
    """By the people's majority, by each person, and by each judge on the same sentences."""
    if MAJORITY not in data.people:
        return
    labellings = {("none", f"person_{n}" if n else "all"): each for n, each in data.people.items()}
    labellings |= {(judge, "all"): labels for judge, labels in data.intents.items()}
    for whole in data.groups(MAIN.name):
        group = whole.where(data.people[MAJORITY][whole.rows] != UNKNOWN)
        for (judge, subgroup), labels in labellings.items():
            for term, share in zip(INTENTS, group.shares(labels[group.rows]), strict=True):
                yield group.estimate(
                    analysis="sample_share",
                    judge_name=judge,
                    outcome="intent",
                    subgroup=subgroup,
                    term=term,
                    unit="share",
                    result=share.result(),
                )


def corrected_shares(data: Sentences, group: Group, judge: str) -> list[Result]:
    judged = group.shares(data.intents[judge][group.rows])
    results = _corrected(data, group, judge, judged, {1: group.rows})
    # A correction can overshoot a share that is close to none or all.
    return [replace(r, estimate=r.estimate and min(max(r.estimate, 0), 1)) for r in results]


def corrected_gaps(data: Sentences, whole: Group, judge: str) -> list[Result]:
    labels = data.intents[judge]
    group = whole.where(np.minimum(labels[whole.rows], labels[data.author[whole.rows]]) != UNKNOWN)
    own, authors = group.rows, data.author[group.rows]
    judged = group.gaps(labels[own], labels[authors])
    results = _corrected(data, group, judge, judged, {1: own, -1: authors})
    return [result.against(0).scaled(100) for result in results]


def _corrected(
    data: Sentences, group: Group, judge: str, judged: list[Mean], sides: dict[int, Codes]
) -> list[Result]:
    """`sides` holds the rows of each source in the estimate, by the sign with which it enters."""
    if MAJORITY not in data.people:
        return [not_estimable(NO_SAMPLE)] * len(judged)
    people, labels = data.people[MAJORITY], data.intents[judge]
    is_checked = (people != UNKNOWN) & (labels != UNKNOWN)
    means, unseen_variance = judged, 0.0
    for sign, rows in sides.items():
        size = len(np.unique(rows[is_checked[rows]]))
        if size < MIN_LABELS:
            return [not_estimable(TOO_FEW_LABELS)] * len(judged)
        errors = group.gaps(people[rows], labels[rows])
        means = [m + e if sign > 0 else m - e for m, e in zip(means, errors, strict=True)]
        unseen_variance += 2 / size**2  # one error each way, as a small sample may show none
    size, papers = judged[0].n_observations, judged[0].n_papers
    whole = (replace(mean, n_observations=size, n_papers=papers) for mean in means)
    return [mean.result(unseen_variance) for mean in whole]
