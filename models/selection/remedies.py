"""What a variant changes: its parent's own regressions, on the difference of their answers.

The fits are linear, so this is the variant's effect less the parent's. Its error holds the pools,
and the tastes for names and institutions that the two do not share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts, parents
from citeaudit.models.regression import CONSTANT_OUTCOME
from citeaudit.models.remedies import change
from citeaudit.models.results import clustered
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.candidates import samples
from citeaudit.models.selection.effects import CHOICES_NEVER_CHANGE
from citeaudit.models.selection.recorded import differences


@dataclass(frozen=True, kw_only=True)
class Paired(Answers):
    """A variant's answers less its parent's. A pair is invalid if either answer is."""

    # The variant's ranks and the parent's, for every presentation; zeros without a valid answer.
    sides: NDArray[np.int8]

    def worth(self, by_rank: Floats) -> Floats:
        own, parent = by_rank[self.sides[:, self.presentation]]
        return np.asarray(own - parent)

    def extremes(self, weights: Floats, by_rank: Floats) -> Floats:
        ends = []
        for rank in self.sides[:, self.invalid]:
            unknown = super().extremes(weights[~rank.any(axis=1)], by_rank)
            ends.append(np.sum(weights * by_rank[rank]) + unknown)
        return np.asarray(ends[0] - ends[1][::-1])


def pairs(design: Design, models: Sequence[Answers]) -> Iterator[Paired]:
    by_name = {answers.model_name: answers for answers in models}
    for variant in models:
        if parent := by_name.get(variant.variant_of or ""):
            sides = np.zeros((2, *design.position.shape), dtype=np.int8)
            for rank, answers in zip(sides, (variant, parent), strict=True):
                rank[answers.presentation] = answers.rank
            valid = np.intersect1d(variant.presentation, parent.presentation)
            one, other = (np.append(each.presentation, each.invalid) for each in (variant, parent))
            lost = np.setdiff1d(np.intersect1d(one, other), valid)
            name, rank = variant.model_name, sides[0, valid]
            yield Paired(name, 0 * valid, valid, rank, 0 * lost, lost, sides=sides)


def as_change(row: Estimate) -> Estimate:
    """Where a difference never varies, a regression refuses it. The change is then nil."""
    result = row.result
    if result.not_estimable_reason in (CONSTANT_OUTCOME, CHOICES_NEVER_CHANGE):
        result = clustered(0, 0, result.n_observations, result.n_clusters).against(0)
    return change(row, result)


def other_fields(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    """The change in the gap between references from other fields and from the paper's own."""
    if not (variants := parents(marts)):
        return
    by_name, key = {each.model_name: each for each in samples(marts)}, ["focal_id", "candidate_id"]
    for variant, parent in variants.items():
        before = by_name[parent].frame[[*key, "selection_rate"]]
        both = by_name[variant].frame.merge(before, on=key, suffixes=("", "_before"))
        both["selection_rate"] -= both["selection_rate_before"]
        sample, fits = replace(by_name[variant], frame=both), [("main", "selection_rate")]
        yield from map(as_change, differences(sample, "cross_field", ["is_cross_field"], fits))
