"""The masked marts as arrays, with one row for each slot, source and condition."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citeaudit.core.masked.records import HUMAN, INTENTS
from citeaudit.core.study.masked import MAIN
from citeaudit.models.columns import UNKNOWN, Codes, Floats, as_floats, places
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED, Marts, parents, unpooled
from citeaudit.models.means import Mean
from citeaudit.models.results import not_estimable

Flags = NDArray[np.bool_]

MATCH_STATUSES = ("matched", "not_found", "ambiguous")
NO_JUDGE = "the study has no judge"

_KEY = ["slot_id", "source", "condition"]
_SLOT_COLUMNS = ["paper_id", "section", "status", "self_reported_intent", "weight"]
_WORK_COLUMNS = [
    *("match_status", "grade", "problems"),
    *("year", "age_years", "cited_by_count", "author_count", "is_same_field"),
    *("distance_status", "author_distance", "nearest_distance"),
    *("is_cited_in_slot", "is_cited_in_paper"),
]


def is_level(known: Codes, level: int) -> Floats:
    """One or zero, and missing where the code is UNKNOWN."""
    return np.where(known == UNKNOWN, np.nan, known == level)


def unavailable(analysis: str, reason: str, **key: Any) -> Estimate:
    """The row of an analysis that cannot be run at all."""
    key = {"arm": MAIN.name, "outcome": "none", "term": "all"} | key
    return Estimate(analysis=analysis, unit="none", result=not_estimable(reason), **key)


@dataclass(frozen=True)
class Group:
    """The sentences of one source, or of all models, under one condition."""

    condition: str
    source: str
    is_subset: bool
    rows: Codes
    paper: Codes
    weight: Floats
    n_papers: int

    def where(self, keep: Flags) -> Self:
        return replace(self, rows=self.rows[keep], paper=self.paper[keep], weight=self.weight[keep])

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.paper, values * self.weight, self.n_papers).astype(float)

    def ratio(self, totals: Floats, counts: Floats) -> Mean:
        return Mean.of(self.sums(totals), self.sums(counts), counts.sum())

    def mean(self, values: Floats) -> Mean:
        """Of the values that are not missing, one for each row."""
        return self.ratio(np.nan_to_num(values), np.isfinite(values).astype(float))

    def shares(self, labels: Codes) -> list[Mean]:
        """Of each intent, from a label for each row."""
        return [self.mean(is_level(labels, level)) for level in range(len(INTENTS))]

    def gaps(self, labels: Codes, others: Codes) -> list[Mean]:
        """Differences in shares, on the rows that have both labels."""
        levels = range(len(INTENTS))
        return [self.mean(is_level(labels, level) - is_level(others, level)) for level in levels]

    @property
    def estimate(self) -> partial[Estimate]:
        return partial(Estimate, arm=self.condition, model_name=self.source)


class Sentences:
    def __init__(self, marts: Marts) -> None:
        slots = marts.read("fct_citation_slots", _KEY + _SLOT_COLUMNS)
        self._names = {name: pd.Index(sorted(slots[name].unique()), dtype=object) for name in _KEY}
        self.slot, self._source, self._condition = self._codes(slots)
        self._index = pd.Index(self._keys(self.slot, self._source, self._condition))
        self.paper, papers = pd.factorize(slots["paper_id"])
        self.n_papers = len(papers)
        self.sections = sorted(slots["section"].unique())
        self.section = places(slots["section"], self.sections)
        self.validity = is_level(places(slots["status"], ["invalid", "valid"]), 1)
        self.self_reported = places(slots["self_reported_intent"], INTENTS)
        self._weight = as_floats(slots["weight"])
        human, main = self._names["source"].get_loc(HUMAN), self._condition_code(MAIN.name)
        self.is_human = self._source == human
        self.author = self._rows(self.slot, human, main)  # the row of the slot's own sentence
        self.whose = "the authors'"  # sentences those are
        self.in_main = self._rows(self.slot, self._source, main)
        self.parents = parents(marts)
        self._is_pooled = ~slots["source"].isin(unpooled(marts)).to_numpy(bool)

        design = marts.read("dim_masked_designs", ["judges", "cutoff_year", "graph_source"]).iloc[0]
        self.cutoff_year = None if pd.isna(design["cutoff_year"]) else int(design["cutoff_year"])
        self.has_graph = not pd.isna(design["graph_source"])
        conditions = marts.read("dim_conditions", ["condition", "slots_per_intent"])
        is_subset = conditions["slots_per_intent"].notna()
        self.conditions: dict[str, bool] = dict(
            zip(conditions["condition"], is_subset, strict=True)
        )

        judgments = marts.read("fct_intent_judgments", [*_KEY, "judge_name", "intent"])
        judges = list(dict.fromkeys([*design["judges"], *sorted(judgments["judge_name"].unique())]))
        labels = np.full((len(judges), len(slots)), UNKNOWN)
        cells = places(judgments["judge_name"], judges), self._rows(*self._codes(judgments))
        labels[cells] = places(judgments["intent"], INTENTS)
        self.intents: dict[str, Codes] = dict(zip(judges, labels, strict=True))

        labelled = marts.read("fct_people_labels", [*_KEY, "person_number", "intent"])
        numbers, person = np.unique(as_floats(labelled["person_number"]), return_inverse=True)
        labels = np.full((len(numbers), len(slots)), UNKNOWN)
        labels[person, self._rows(*self._codes(labelled))] = places(labelled["intent"], INTENTS)
        self.people: dict[int, Codes] = dict(zip(map(int, numbers), labels, strict=True))

        self.works = marts.read("fct_cited_works", _KEY + _WORK_COLUMNS)
        self.work_row = self._rows(*self._codes(self.works))
        self.match_status = places(self.works["match_status"], MATCH_STATUSES)

    def groups(self, condition: str) -> Iterator[Group]:
        """The authors on the condition's slots, each model, and the models pooled."""
        asked = self._condition == self._condition_code(condition)
        written = np.flatnonzero(asked & ~self.is_human)
        shown = np.flatnonzero(asked)
        shown = shown[np.unique(self.slot[shown], return_index=True)[1]]

        def group(source: str, rows: Codes, weighted_as: Codes) -> Group:
            paper, weight = self.paper[rows], self._weight[weighted_as]
            is_subset = self.conditions[condition]
            return Group(condition, source, is_subset, rows, paper, weight, self.n_papers)

        yield group(HUMAN, self.author[shown], shown)
        for code in np.unique(self._source[written]):
            rows = written[self._source[written] == code]
            yield group(self._names["source"][code], rows, rows)
        written = written[self._is_pooled[written]]
        yield group(POOLED, written, written)

    def against(self, source: str) -> Self:
        """The same sentences, with this model's in the place of the authors'."""
        other, code = copy(self), self._names["source"].get_loc(source)
        other.author = self._rows(self.slot, code, self._condition_code(MAIN.name))
        other.whose = f"{source}'s"
        return other

    def all_groups(self) -> list[Group]:
        return [group for condition in self.conditions for group in self.groups(condition)]

    def work_sums(self, values: Floats) -> tuple[Floats, Floats]:
        """For each row, the sum and the number of its works' values that are not missing."""
        known = np.isfinite(values)
        rows, size = self.work_row[known], len(self.slot)
        totals, counts = np.bincount(rows, values[known], size), np.bincount(rows, None, size)
        return totals.astype(float), counts.astype(float)

    def _condition_code(self, condition: str) -> int:
        return int(self._names["condition"].get_indexer([condition])[0])

    def _codes(self, frame: pd.DataFrame) -> list[Codes]:
        return [places(frame[name], names) for name, names in self._names.items()]

    def _keys(self, slot: Codes, source: Codes | int, condition: Codes | int) -> Codes:
        sizes = [len(names) for names in self._names.values()]
        return np.asarray((slot * sizes[1] + source) * sizes[2] + condition)

    def _rows(self, slot: Codes, source: Codes | int, condition: Codes | int) -> Codes:
        return np.asarray(self._index.get_indexer(self._keys(slot, source, condition)))
