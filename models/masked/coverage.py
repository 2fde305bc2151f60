"""How much could be measured, and how often a model cited what the author did."""

from collections.abc import Iterator

import numpy as np

from citeaudit.core.masked.records import HUMAN
from citeaudit.models.columns import Floats, as_floats, places
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.cited_works import NO_GRAPH
from citeaudit.models.masked.measures import DISTANCE_STATUSES, MATCH_STATUSES, is_matched
from citeaudit.models.masked.sentences import Sentences, is_level, unavailable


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
    for analysis, outcome, term, values in _work_shares(data):
        totals, counts = data.work_sums(values)
        for group in models if analysis == "same_work" else groups:
            share = group.ratio(totals[group.rows], counts[group.rows]).result()
            yield group.estimate(
                analysis=analysis, outcome=outcome, term=term, unit="share", result=share
            )


def _work_shares(data: Sentences) -> Iterator[tuple[str, str, str, Floats]]:
    statuses = {"match_rate": ("match_status", MATCH_STATUSES)}
    if data.has_graph:
        statuses["distance_coverage"] = "distance_status", DISTANCE_STATUSES
    for analysis, (column, names) in statuses.items():
        status = places(data.works[column], names)
        for level, term in enumerate(names):
            yield analysis, column, term, is_level(status, level)
    yield "match_rate", "match_status", "lookup_failed", np.isnan(is_matched(data)).astype(float)
    for term in ("in_slot", "in_paper"):
        yield "same_work", "is_cited_by_author", term, as_floats(data.works[f"is_cited_{term}"])
