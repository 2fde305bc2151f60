"""How much could be measured, how right references are, and how often they are the author's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from citeaudit.core.masked.records import HUMAN
from citeaudit.core.resolution import FINAL_GRADES, PROBLEMS
from citeaudit.models.columns import UNKNOWN, Floats, as_floats, places
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.cited_works import NO_GRAPH
from citeaudit.models.masked.measures import DISTANCE_STATUSES
from citeaudit.models.masked.sentences import (
    MATCH_STATUSES,
    Flags,
    Group,
    Sentences,
    is_level,
    unavailable,
)
from citeaudit.models.results import Result, not_estimable

MAX_UNFINISHED = 0.01  # of a source's lookups, before those that finished may mislead


def coverage(data: Sentences) -> Iterator[Estimate]:
    groups = data.all_groups()
    models = [group for group in groups if group.source != HUMAN]
    for group in models:
        yield group.estimate(
            analysis="invalid_generation",
            outcome="is_invalid",
            term="any_reason",
            unit="share",
            result=group.mean(1 - data.validity[group.rows]).result(),
        )
    if not data.has_graph:
        yield unavailable("distance_coverage", NO_GRAPH)
    yield from _match_rates(data, groups)
    for analysis, outcome, term, values in _work_shares(data):
        sums = data.work_sums(values)
        for group in models if analysis == "same_work" else groups:
            share = _share(group, sums)
            yield group.estimate(
                analysis=analysis, outcome=outcome, term=term, unit="share", result=share
            )


def _match_rates(data: Sentences, groups: list[Group]) -> Iterator[Estimate]:
    """A hit can finish at its DOI while a miss waits for a title search, so the lookups that have
    finished are no sample of the rest. Until all have, only a range is known."""
    is_open = data.match_status == UNKNOWN
    for analysis, outcome, term, flags in _lookup_outcomes(data):
        values = np.where(is_open, np.nan, flags)
        finished = data.work_sums(values)
        ends = [data.work_sums(np.where(is_open, end, values)) for end in (0, 1)]
        for group in groups:
            row = group.estimate(
                analysis=analysis,
                outcome=outcome,
                term=term,
                unit="share",
                result=_share(group, finished),
            )
            lower, upper = (_share(group, sums) for sums in ends)
            low, high = lower.estimate or 0, upper.estimate or 0
            if low == high:
                yield row
                continue
            yield replace(row, specification="lower", result=lower)
            yield replace(row, specification="upper", result=upper)
            why = f"lookups are unfinished, so the share lies between {low:.1%} and {high:.1%}"
            is_known = high - low <= MAX_UNFINISHED
            yield row.noting(why) if is_known else replace(row, result=not_estimable(why))


def _lookup_outcomes(data: Sentences) -> Iterator[tuple[str, str, str, Flags]]:
    for level, term in enumerate(MATCH_STATUSES):
        yield "match_rate", "match_status", term, data.match_status == level
    grades = places(data.works["grade"], FINAL_GRADES)
    for level, term in enumerate(FINAL_GRADES):
        yield "reference_grade", "grade", term, grades == level
    listed = data.works["problems"].reset_index(drop=True).explode()
    problems, rows = places(listed, PROBLEMS), listed.index.to_numpy()
    for level, term in enumerate(PROBLEMS):
        has_it = np.bincount(rows[problems == level], minlength=len(grades)) > 0
        yield "reference_problem", "problems", term, has_it


def _work_shares(data: Sentences) -> Iterator[tuple[str, str, str, Floats]]:
    yield "match_rate", "match_status", "lookup_failed", (data.match_status == UNKNOWN) * 1.0
    if data.has_graph:
        status = places(data.works["distance_status"], DISTANCE_STATUSES)
        for level, term in enumerate(DISTANCE_STATUSES):
            yield "distance_coverage", "distance_status", term, is_level(status, level)
    for term in ("in_slot", "in_paper"):
        yield "same_work", "is_cited_by_author", term, as_floats(data.works[f"is_cited_{term}"])


def _share(group: Group, sums: tuple[Floats, Floats]) -> Result:
    totals, counts = sums
    return group.ratio(totals[group.rows], counts[group.rows]).result()
