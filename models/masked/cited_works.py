"""How famous, old and near the cited works are: for each source, and model against author."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from citeaudit.core.masked.records import HUMAN, INTENTS
from citeaudit.models.columns import Codes, Floats
from citeaudit.models.estimates import Analysis, Estimate
from citeaudit.models.masked.agreement import K
from citeaudit.models.masked.measures import (
    Measure,
    cited_only,
    is_matched,
    measures,
    samples,
    scenarios,
)
from citeaudit.models.masked.sentences import Flags, Group, Sentences, unavailable
from citeaudit.models.means import Mean, exponentiated
from citeaudit.models.results import not_estimable

ANY_INTENT = "any_intent"
BY_PAPER = "by_paper"
NO_GRAPH = "the audit has no coauthorship graph"

_FIELDS = ("same_field", "other_field")
_ALL = list(range(K + 1))  # the intents, and last the sentences with no label

RowSums = tuple[Floats, Floats]


def cited_works(data: Sentences) -> Iterator[Analysis]:
    """One for each condition and measure."""
    if not data.cutoff_year:
        reason = "the study sets no masked.cutoff_year"
        yield lambda: [unavailable("cited_gap", reason, specification="before_cutoff")]
    # A subset has about one slot a paper, too few for this; `condition_effect` covers it.
    for condition in (name for name, is_subset in data.conditions.items() if not is_subset):
        groups, kept = list(data.groups(condition)), samples(data, condition)
        yield from (partial(_of_measure, data, groups, each, kept) for each in measures(data))


def _of_measure(
    data: Sentences, groups: list[Group], measure: Measure, kept: dict[str, Flags]
) -> Iterator[Estimate]:
    if measure.needs_graph and not data.has_graph:
        key = {"arm": groups[0].condition, "outcome": measure.name}
        return (unavailable(each, NO_GRAPH, **key) for each in ("cited_level", "cited_gap"))
    rows = _measured(data, groups, measure, kept)
    if np.isnan(measure.compared).all() and (is_matched(data) == 1).any():
        unknown = not_estimable(f"no matched work has a value for {measure.name}")
        return (replace(row, result=unknown) for row in rows)
    return rows


def paper_gaps(data: Sentences, groups: list[Group], measure: Measure) -> Iterator[Estimate]:
    """Each paper against itself, so that it does not matter in which papers works go unfound."""
    specification = "main" if measure.pooling == "paper" else BY_PAPER
    return _gaps(data, groups, replace(measure, pooling="paper"), specification, measure.compared)


def _measured(
    data: Sentences, groups: list[Group], measure: Measure, kept: dict[str, Flags]
) -> Iterator[Estimate]:
    levels = {name: np.where(kept[name], measure.values, np.nan) for name in _FIELDS}
    for specification, values in {"main": measure.values, **levels}.items():
        sums = measure.row_sums(data, values)
        for group in groups:
            yield from _Comparison(data, group, measure, specification, sums).levels()
    yield from paper_gaps(data, groups, measure)
    compared = {} if measure.pooling == "paper" else {"main": measure.compared}
    compared |= {name: np.where(keep, measure.compared, np.nan) for name, keep in kept.items()}
    compared |= {"human_intent": measure.compared}
    if measure.name == "citations":
        compared["cited_only"] = cited_only(data)
    for specification, values in compared.items():
        yield from _gaps(data, groups, measure, specification, values)
    for specification, values in scenarios(data, measure):
        yield from _gaps(data, groups, measure, specification, values, is_tested=False)


def _gaps(
    data: Sentences,
    groups: list[Group],
    measure: Measure,
    specification: str,
    values: Floats,
    is_tested: bool = True,
) -> Iterator[Estimate]:
    sums = measure.comparable_sums(data, values)
    for group in (each for each in groups if each.source != HUMAN):
        if measure.pooling == "any":  # whole slots are smaller, so both sides need the same ones
            group = group.where(sums[1][group.rows] * sums[1][data.author[group.rows]] > 0)
        yield from _Comparison(data, group, measure, specification, sums).gaps(is_tested)


@dataclass(frozen=True)
class _Table:
    """A measure's sums for each paper and intent."""

    totals: Floats
    counts: Floats
    is_per_paper: bool

    def mean(self, levels: list[int]) -> Mean:
        if self.is_per_paper:
            return Mean.over_papers(self._paper_means(levels))
        totals, counts = self._sums(levels)
        return Mean.of(totals, counts, counts.sum())

    def gap(self, other: "_Table", levels: list[int]) -> Mean:
        if self.is_per_paper:
            return Mean.over_papers(self._paper_means(levels) - other._paper_means(levels))
        (totals, counts), (others, other_counts) = self._sums(levels), other._sums(levels)
        if np.array_equal(counts, other_counts):  # the same, but it can tell how few papers differ
            return Mean.of(totals - others, counts, counts.sum())
        return self.mean(levels) - other.mean(levels)

    def _sums(self, levels: list[int]) -> RowSums:
        return self.totals[:, levels].sum(axis=1), self.counts[:, levels].sum(axis=1)

    def _paper_means(self, levels: list[int]) -> Floats:
        totals, counts = self._sums(levels)
        return totals / np.where(counts > 0, counts, np.nan)


class _Comparison:
    """One source on one measure. The authors' side holds just the slots that it answered."""

    def __init__(
        self, data: Sentences, group: Group, measure: Measure, specification: str, sums: RowSums
    ) -> None:
        self._data, self._measure, self._sums = data, measure, sums
        self._group = group.where(data.validity[group.rows] == 1)
        self._is_by_author = specification == "human_intent"
        self._row = partial(group.estimate, specification=specification, outcome=measure.name)

    def levels(self) -> Iterator[Estimate]:
        rows, unit = self._group.rows, self._measure.level_unit
        sums = self._sums_of(rows)
        for judge, labels in self._labellings():
            table = self._table(sums, labels, rows)
            for term, own, others in _terms(judge):
                mean = table.mean(own)
                level = exponentiated(mean.result()) if unit == "geometric_mean" else mean.result()
                row = self._row(
                    analysis="cited_level", judge_name=judge, term=term, unit=unit, result=level
                )
                yield replace(row, limits=(0, math.inf)) if unit == "hops" else row
                if others:
                    # A slot's chance of `any` grows with its matched works, which differ by intent.
                    is_tested = self._measure.pooling != "any"
                    yield self._contrast(row, mean - table.mean(others), is_tested)

    def gaps(self, is_tested: bool) -> Iterator[Estimate]:
        rows, unit = self._group.rows, self._measure.gap_unit
        authors = self._data.author[rows]
        sums, authors_sums = self._sums_of(rows), self._sums_of(authors)
        for judge, labels in self._labellings():
            table = self._table(sums, labels, authors if self._is_by_author else rows)
            human = self._table(authors_sums, labels, authors)
            for term, own, others in _terms(judge):
                gap = table.gap(human, own)
                row = self._row(
                    analysis="cited_gap",
                    judge_name=judge,
                    term=term,
                    unit=unit,
                    result=gap.difference(unit, is_tested),
                    # A model's own intent is an outcome, so a split by it compares unlike slots.
                    is_observational=bool(others) and not self._is_by_author,
                )
                yield row
                if others:
                    contrast = self._contrast(row, gap - table.gap(human, others), is_tested)
                    yield replace(contrast, limits=(-200, 200)) if unit == "pp" else contrast

    def _contrast(self, row: Estimate, difference: Mean, is_tested: bool) -> Estimate:
        unit = self._measure.gap_unit
        analysis, result = f"{row.analysis}_contrast", difference.difference(unit, is_tested)
        return replace(row, analysis=analysis, unit=unit, result=result, is_observational=True)

    def _labellings(self) -> Iterator[tuple[str, Codes | None]]:
        if not self._is_by_author:
            yield "none", None
        yield from self._data.intents.items()

    def _sums_of(self, rows: Codes) -> RowSums:
        return self._sums[0][rows], self._sums[1][rows]

    def _table(self, sums: RowSums, labels: Codes | None, rows: Codes) -> _Table:
        places = K if labels is None else np.take(_ALL, labels[rows])  # UNKNOWN takes the last
        cells = self._group.paper * len(_ALL) + places
        size = self._group.n_papers * len(_ALL)
        totals, counts = (
            np.bincount(cells, each, size).astype(float).reshape(-1, len(_ALL)) for each in sums
        )
        return _Table(totals, counts, self._measure.pooling == "paper")


def _terms(judge: str) -> Iterator[tuple[str, list[int], list[int]]]:
    """Each term with its intents, and those that it is contrasted with."""
    if judge == "none":
        yield ANY_INTENT, _ALL, []
        return
    for level, intent in enumerate(INTENTS):
        yield intent, [level], [other for other in range(K) if other != level]
