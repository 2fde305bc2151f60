"""Models against each other, on the questions for which both have a figure.

Pairs grow with the square of the models, and every headline takes power from all others. So a
model's headline is its standing against the rest, and the pairs are a family of their own.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import combinations

import numpy as np

from citeaudit.core.search.figures import HEADLINE_QUALITY
from citeaudit.models.estimates import Estimate
from citeaudit.models.means import Mean
from citeaudit.models.results import ALPHA
from citeaudit.models.search.quality import by_question, measured, with_unscored
from citeaudit.models.search.searches import WITHOUT_FOCAL, Searches, row_of, shares

COPIED = "a model found the focal paper, and may have copied its references"
CROWDED = "works newer than the focal paper took up places in a model's lists"

_ONLY_IF_MET = "the calls that never met the focal paper do not show it"
_ONLY_RECALL = "precision, which leaves the newer works out, does not show it"
_FEW_NEWER = 0.01  # of a model's references


def standings(data: Searches) -> Iterator[Estimate]:
    """Against the mean of the other models."""
    compared = Comparisons(data)
    for name in data.pooled if data.pooled[1:] else ():
        others = [other for other in data.pooled if other != name]
        for row in compared.rows(name, others, analysis="search_standing", term="other_models"):
            is_headline = row.specification == "main" and row.outcome in HEADLINE_QUALITY
            yield replace(row, is_headline=is_headline)


def differences(data: Searches) -> Iterator[Estimate]:
    """The first by name, less the second. A hypothesis names its term in lower case."""
    compared = Comparisons(data)
    for name, other in combinations(data.pooled, 2):
        yield from compared.rows(name, [other], analysis="search_difference", term=other.lower())


class Comparisons:
    def __init__(self, data: Searches) -> None:
        self._data, self._by_question = data, cache(partial(by_question, data))

    def rows(self, name: str, others: list[str], **fields: str) -> Iterator[Estimate]:
        data, sources = self._data, [self._data.main[each] for each in (name, *others)]
        rows = {
            (sample, outcome): self._row(sample, name, others, outcome, fields)
            for sample in data.samples
            for outcome in measured(data)
        }
        has_newer = any(each.results["is_newer"].mean() > _FEW_NEWER for each in sources)
        has_leak = any(each.answers["is_focal_seen"].any() for each in sources)
        for (sample, outcome), row in rows.items():
            if has_newer and outcome == "recall":
                row = _if_confirmed(row.noting(CROWDED), rows[sample, "precision"], _ONLY_RECALL)
            if has_leak and sample == "main" and outcome != "verified_share":
                row = _if_confirmed(row.noting(COPIED), rows[WITHOUT_FOCAL, outcome], _ONLY_IF_MET)
            yield row

    def _row(
        self, sample: str, name: str, others: list[str], outcome: str, fields: dict[str, str]
    ) -> Estimate:
        sources = [self._data.samples[sample][each] for each in (name, *others)]
        own, *theirs = (self._by_question(source, outcome) for source in sources)
        rest = shares(np.nansum(theirs, axis=0), np.isfinite(theirs).sum(axis=0))
        result = Mean.over_papers(own - rest).difference("pp")
        row = row_of(sources[0], result, *sources[1:], unit="pp", outcome=outcome, **fields)
        return with_unscored(row, *sources)


def _if_confirmed(row: Estimate, check: Estimate, reason: str) -> Estimate:
    """A difference that may have another cause stands only if a row without that cause shows it."""
    own, other = row.result, check.result
    if own.p_value is None or own.p_value >= ALPHA or row.withheld_reason:
        return row
    is_same_way = (own.estimate or 0) * (other.estimate or 0) > 0
    if is_same_way and other.p_value is not None and other.p_value < ALPHA:
        return row
    return replace(row, withheld_reason=reason)
