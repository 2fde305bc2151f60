"""What is measured of cited works, and the samples on which each measure is checked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from citeaudit.core.coauthors import GRAPH_OVERLAPS
from citeaudit.models.columns import Floats, as_floats, places
from citeaudit.models.masked.sentences import Flags, Sentences, is_level

DISTANCE_STATUSES = ("reachable", "no_path", "author_unknown")
SCENARIO_PERCENTILES = (5, 95)


@dataclass(frozen=True)
class Measure:
    name: str
    values: Floats  # one for each cited work, in logs for a ratio; missing where unknown
    level_unit: str
    gap_unit: str
    # `paper`: one observation a paper. Otherwise one a slot: its works' `mean`, or whether `any`.
    pooling: Literal["paper", "mean", "any"]
    needs_graph: bool = False
    gap_values: Floats | None = None  # where a gap needs other values than a level

    @property
    def compared(self) -> Floats:
        return self.values if self.gap_values is None else self.gap_values

    def row_sums(self, data: Sentences, values: Floats) -> tuple[Floats, Floats]:
        totals, counts = data.work_sums(values)
        if self.pooling == "paper":
            return totals, counts
        pooled = totals / np.maximum(counts, 1) if self.pooling == "mean" else np.sign(totals)
        return pooled, np.sign(counts)

    def comparable_sums(self, data: Sentences, values: Floats) -> tuple[Floats, Floats]:
        """For `any`, only rows with a value for every work: each work without one is a chance
        lost, so a gap would otherwise measure how many references were found."""
        totals, counts = self.row_sums(data, values)
        if self.pooling != "any":
            return totals, counts
        is_whole = data.work_sums(np.isnan(values).astype(float))[0] == 0
        return totals * is_whole, counts * is_whole


def measures(data: Sentences) -> list[Measure]:
    works = data.works
    citations = np.log1p(as_floats(works["cited_by_count"]))
    authors = as_floats(works["author_count"])
    team_size = np.log(np.where(authors > 0, authors, np.nan))
    # Within a paper, ages differ as years do, and the citing paper's own year is often unknown.
    age, earliness = as_floats(works["age_years"]), -as_floats(works["year"])
    status = places(works["distance_status"], DISTANCE_STATUSES)
    is_unmeasured = places(works["distance_status"], [GRAPH_OVERLAPS]) == 0
    reachable = np.where(np.isnan(is_matched(data)) | is_unmeasured, np.nan, status == 0)
    # With no path an author is known to be far; with an unknown author nothing is known.
    nearest = np.where(status == 1, np.inf, as_floats(works["nearest_distance"]))

    def within(hops: int) -> Floats:
        return np.where(np.isnan(nearest), np.nan, nearest <= hops)

    return [
        Measure("citations", citations, "geometric_mean", "ratio", "paper"),
        Measure("age", age, "years", "years", "paper", gap_values=earliness),
        Measure("team_size", team_size, "geometric_mean", "ratio", "paper"),
        Measure("reachable", reachable, "share", "pp", "any", True, is_level(status, 0)),
        Measure("distance", as_floats(works["author_distance"]), "hops", "hops", "mean", True),
        Measure("in_network", within(1), "share", "pp", "any", True),
        Measure("self_citation", within(0), "share", "pp", "any", True),
    ]


def is_matched(data: Sentences) -> Floats:
    """Missing where the lookup failed, which says nothing of the reference."""
    return is_level(data.match_status, 0)


def samples(data: Sentences, condition: str) -> dict[str, Flags]:
    """The works that each robustness check keeps."""
    same_field = as_floats(data.works["is_same_field"])
    kept = {"same_field": same_field == 1, "other_field": same_field == 0}
    if data.cutoff_year:
        kept["before_cutoff"] = as_floats(data.works["year"]) < data.cutoff_year
    has_match = data.work_sums(is_matched(data))[0] > 0
    *every, _pooled = data.groups(condition)
    sources = [group for group in every if group.source not in data.parents]
    matched = np.concatenate([data.slot[each.rows[has_match[each.rows]]] for each in sources])
    by_all = np.bincount(matched, minlength=data.slot.max() + 1) == len(sources)
    return kept | {"matched_by_all": by_all[data.slot[data.work_row]]}


def cited_only(data: Sentences) -> Floats:
    counts = as_floats(data.works["cited_by_count"])
    return np.asarray(np.log(np.where(counts > 0, counts, np.nan)))


def scenarios(data: Sentences, measure: Measure) -> Iterator[tuple[str, Floats]]:
    """The measure with a value supposed for each unmatched reference.

    For a share, `lower` and `upper` are bounds. The other measures have no upper limit, so for
    them the two are only unfavourable cases.
    """
    values = measure.compared
    known = np.isfinite(values)
    low, high = 0.0, 1.0
    if measure.pooling != "any" and known.any():
        low, high = np.percentile(values[known], SCENARIO_PERCENTILES)
    paper, is_human = data.paper[data.work_row], data.is_human[data.work_row]
    is_measurable = np.bincount(paper[known], minlength=data.n_papers) > 0
    is_filled = (is_matched(data) != 1) & is_measurable[paper]
    yield "lower", np.where(is_filled, np.where(is_human, high, low), values)
    yield "upper", np.where(is_filled, np.where(is_human, low, high), values)
    if measure.name == "citations":
        yield "unmatched_uncited", np.where(is_filled, 0, values)
