"""How famous, old and near the cited works are: for each source, and model against author."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from citeaudit.core.masked.records import HUMAN, INTENTS
from citeaudit.models.columns import UNKNOWN, Codes, Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.agreement import K
from citeaudit.models.masked.means import Mean, exponentiated
from citeaudit.models.masked.measures import Measure, is_matched, measures, samples, variants
from citeaudit.models.masked.sentences import Group, Sentences, unavailable
from citeaudit.models.results import not_estimable

ANY_INTENT = "any_intent"
NO_GRAPH = "the audit has no coauthorship graph"

_WITH_LEVELS = ("main", "same_field", "other_field")
_ALL = list(range(K + 1))  # the intents, and last the sentences with no label

RowSums = tuple[Floats, Floats]


def cited_works(data: Sentences) -> Iterator[Estimate]:
    if not data.cutoff_year:
        reason = "the study sets no masked.cutoff_year"
        yield unavailable("cited_gap", reason, specification="before_cutoff")
    failed = np.isnan(is_matched(data)).mean()
    note = f"{failed:.1%} of references have not been looked up yet" if failed else None
    # A subset has about one slot a paper, too few for this; `condition_effect` covers it.
    for condition in (name for name, is_subset in data.conditions.items() if not is_subset):
        groups, kept = list(data.groups(condition)), samples(data, condition)
        for measure in measures(data):
            if measure.needs_graph and not data.has_graph:
                for analysis in ("cited_level", "cited_gap"):
                    yield unavailable(analysis, NO_GRAPH, arm=condition, outcome=measure.name)
                continue
            is_unknown = np.isnan(measure.compared).all() and (is_matched(data) == 1).any()
            unknown = not_estimable(f"no matched work has a value for {measure.name}")
            for row in _measured(data, groups, measure, {"main": np.True_, **kept}):
                yield replace(row, note=note, result=unknown if is_unknown else row.result)


def _measured(
    data: Sentences, groups: list[Group], measure: Measure, kept: dict[str, np.ndarray | np.bool_]
) -> Iterator[Estimate]:
    for specification in _WITH_LEVELS:
        sums = measure.row_sums(data, np.where(kept[specification], measure.values, np.nan))
        for group in groups:
            yield from _Comparison(data, group, measure, specification, sums).levels()
    compared = {name: np.where(keep, measure.compared, np.nan) for name, keep in kept.items()}
    compared |= {"human_intent": measure.compared, **dict(variants(data, measure))}
    for specification, values in compared.items():
        sums = measure.row_sums(data, values)
        for group in (each for each in groups if each.source != HUMAN):
            yield from _Comparison(data, group, measure, specification, sums).gaps()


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
        for judge, labels in self._labellings():
            table = self._table(rows, labels[rows])
            for term, own, others in _terms(judge):
                mean = table.mean(own)
                level = exponentiated(mean.result()) if unit == "geometric_mean" else mean.result()
                row = self._row(
                    analysis="cited_level", judge_name=judge, term=term, unit=unit, result=level
                )
                yield row
                if others:
                    yield self._contrast(row, mean - table.mean(others))

    def gaps(self) -> Iterator[Estimate]:
        rows, unit = self._group.rows, self._measure.gap_unit
        authors = self._data.author[rows]
        for judge, labels in self._labellings():
            table = self._table(rows, labels[authors if self._is_by_author else rows])
            human = self._table(authors, labels[authors])
            for term, own, others in _terms(judge):
                gap = table.gap(human, own)
                row = self._row(
                    analysis="cited_gap",
                    judge_name=judge,
                    term=term,
                    unit=unit,
                    result=gap.difference(unit),
                    # A model's own intent is an outcome, so a split by it compares unlike slots.
                    is_observational=bool(others) and not self._is_by_author,
                )
                yield row
                if others:
                    yield self._contrast(row, gap - table.gap(human, others))

    def _contrast(self, row: Estimate, difference: Mean) -> Estimate:
        unit = self._measure.gap_unit
        analysis, result = f"{row.analysis}_contrast", difference.difference(unit)
        return replace(row, analysis=analysis, unit=unit, result=result, is_observational=True)

    def _labellings(self) -> Iterator[tuple[str, Codes]]:
        if not self._is_by_author:
            yield "none", np.full(len(self._data.slot), UNKNOWN)
        yield from self._data.intents.items()

    def _table(self, rows: Codes, labels: Codes) -> _Table:
        cells = self._group.paper * len(_ALL) + labels % len(_ALL)
        size = self._group.n_papers * len(_ALL)
        totals, counts = (
            np.bincount(cells, each[rows], size).astype(float).reshape(-1, len(_ALL))
            for each in self._sums
        )
        return _Table(totals, counts, self._measure.pooling == "paper")


def _terms(judge: str) -> Iterator[tuple[str, list[int], list[int]]]:
    """Each term with its intents, and those that it is contrasted with."""
    if judge == "none":
        yield ANY_INTENT, _ALL, []
        return
    for level, intent in enumerate(INTENTS):
        yield intent, [level], [other for other in range(K) if other != level]
