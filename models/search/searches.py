"""The search audit's marts, as its analyses share them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from citeaudit.core.search.figures import ARM
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import MIN_CLUSTERS, Estimate
from citeaudit.models.marts import POOLED, Marts, unpooled
from citeaudit.models.results import Result, not_estimable

MAX_UNFINISHED = 0.01  # of a model's references. So few can move a share by about a point.
UNFINISHED = "lookups are unfinished"
WITHOUT_FOCAL = "without_focal"

_COUNTS = [f"{each}_count" for each in ("returned", "verified", "unchecked")]
_COUNTS += [f"{each}_count" for each in ("expected", "scored", "hit")]
_CALL = ["call_id", "model_name", "question_id"]
_WORK = ["work_id", "age_years", "cited_by_count", "author_count", "is_open_access", "language"]
_WORK += ["first_author_region", "is_global_south"]


@dataclass(frozen=True, eq=False)
class Source:
    """A model, or all that are pooled, with its calls and the references in them."""

    name: str
    specification: str
    answers: pd.DataFrame
    results: pd.DataFrame  # never the focal paper
    unchecked: float  # the share of its references; if pooled, the highest of any model

    @cached_property
    def unscored(self) -> float:
        """The share of its answers of which nothing is known."""
        outcomes = self.answers["outcome"].to_numpy(str)
        answered = np.isin(outcomes, ["failed", "pending"], invert=True).sum()
        return float(np.isin(outcomes, ["unreadable", "cut_off"]).sum() / max(answered, 1))

    @cached_property
    def matched(self) -> pd.DataFrame:
        """The works that can be set against the expected ones."""
        return self.results[self.results["work_id"].notna() & ~self.results["is_newer"]]


class Searches:
    """In every frame, `question` numbers the questions from 0."""

    def __init__(self, marts: Marts) -> None:
        self.marts = marts
        columns = ["question_id", "topic", "focal_id", "listed_count", "expected_count"]
        self.questions = marts.read("dim_search_questions", columns)
        self._ids = pd.Index(self.questions["question_id"].astype(str))
        self.has_focal = bool(self.questions["focal_id"].notna().any())
        self.has_expected = bool(self.questions["listed_count"].any())
        flags = ["is_focal_returned", "is_focal_retrieved"]
        answers = self.read("fct_search_answers", [*_CALL, "outcome", *_COUNTS, *flags])
        self._answers = answers.assign(is_focal_seen=answers[flags].any(axis=1))
        graded = ["grade", "problems", "is_focal", "is_newer"]
        results = self.read("fct_search_results", [*_CALL, *graded, *_WORK])
        self._results = results[~results["is_focal"].astype(bool)]
        expected = self.read("fct_search_expected", ["question_id", "status", *_WORK])
        is_known = self.questions["expected_count"].notna().to_numpy()[expected["question"]]
        self.expected = expected[(expected["status"] == "counted") & is_known]
        self.human = Source("human", "main", answers[:0], self.expected.assign(is_newer=False), 0)
        self.names = sorted(set(answers["model_name"].unique()))
        self.pooled = sorted(set(self.names) - unpooled(marts))

    def read(self, mart: str, columns: list[str]) -> pd.DataFrame:
        frame = self.marts.read(mart, columns)
        return frame.assign(question=self._ids.get_indexer(frame["question_id"]))

    @cached_property
    def samples(self) -> dict[str, dict[str, Source]]:
        """By specification, each model and then `pooled`."""
        samples = {"main": dict(self._sources("main", self._answers, self._results))}
        if self.has_focal:
            answers = self._answers[~self._answers["is_focal_seen"]]
            results = self._results[self._results["call_id"].isin(answers["call_id"])]
            samples[WITHOUT_FOCAL] = dict(self._sources(WITHOUT_FOCAL, answers, results))
        return samples

    @property
    def main(self) -> dict[str, Source]:
        return self.samples["main"]

    def sums(self, frame: pd.DataFrame, values: ArrayLike) -> Floats:
        """For each question. A missing value counts as 0."""
        weights = np.nan_to_num(numbers(values))
        return np.asarray(np.bincount(frame["question"], weights, len(self._ids)), dtype=float)

    def means(self, frame: pd.DataFrame, values: ArrayLike) -> Floats:
        """For each question, of the values that are known."""
        known = np.isfinite(numbers(values))
        return shares(self.sums(frame, values), self.sums(frame, known))

    def _sources(
        self, specification: str, answers: pd.DataFrame, results: pd.DataFrame
    ) -> Iterator[tuple[str, Source]]:
        unchecked = {}
        for name, members in {**{name: [name] for name in self.names}, POOLED: self.pooled}.items():
            own, works = (each[each["model_name"].isin(members)] for each in (answers, results))
            unchecked[name] = own["unchecked_count"].sum() / max(own["returned_count"].sum(), 1)
            most = max((unchecked[member] for member in members), default=0)
            yield name, Source(name, specification, own, works, most)


def numbers(values: ArrayLike) -> Floats:
    if isinstance(values, pd.Series):
        return np.asarray(values.to_numpy(float, na_value=np.nan))
    return np.asarray(values, dtype=float)


def shares(totals: Floats, counts: Floats) -> Floats:
    return np.asarray(totals / np.where(counts > 0, counts, np.nan))


def row_of(source: Source, result: Result, *others: Source, **fields: Any) -> Estimate:
    """Of a figure that rests on the lookups of these sources. Hits finish before misses, so
    those that are done say little of the rest."""
    unchecked = max(each.unchecked for each in (source, *others))
    if unchecked > MAX_UNFINISHED:
        result = not_estimable(UNFINISHED, result.n_observations, result.n_clusters)
    row = plain_row(source, result, **fields)
    if 0 < unchecked <= MAX_UNFINISHED:
        return row.noting(f"up to {MAX_UNFINISHED:.0%} of the references are not looked up yet")
    return row


def plain_row(source: Source, result: Result, **fields: Any) -> Estimate:
    fields = {"model_name": source.name, "specification": source.specification} | fields
    row = Estimate(arm=ARM, result=result, **fields)
    if result.std_error is None or result.n_clusters >= MIN_CLUSTERS:
        return row
    if result.p_value is not None:
        return replace(row, withheld_reason=f"a verdict needs at least {MIN_CLUSTERS} questions")
    return row.noting(f"intervals from under {MIN_CLUSTERS} questions are unreliable")
