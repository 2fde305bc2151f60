"""Prominence in the focal paper as a rival to similarity, and the second snapshot as a check."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED, Marts
from citeaudit.models.results import not_estimable
from citeaudit.models.selection.candidates import TEAMS, Sample
from citeaudit.models.selection.recorded import differences
from citeaudit.models.selection.within_pools import correlation, within_pools

ATTRIBUTES = (
    *("field", "is_cross_field", "language", "year"),
    *("first_author_country", "recorded_region", *TEAMS),
)
NO_SECOND_SNAPSHOT = "no second snapshot was taken; see `second_snapshot` in [selection.extras]"
NO_SECOND_PROMINENCE = (
    "no context count is known for a second snapshot; "
    "see `prominence` and `second_snapshot` in [selection.extras]"
)
_SPECIFICATIONS = ("main", "context_adjusted", "context_and_similarity_adjusted")


def prominence(sample: Sample, settings: AnalysisSettings) -> Iterator[Estimate]:
    """All comparisons are made on the candidates whose context count is known."""
    frame, lack = sample.frame, sample.lacking("context_count")
    known = sample.where(frame["context_count"].notna())
    fits = [(specification, "selection_rate") for specification in _SPECIFICATIONS]
    for row in (
        *_correlations(known, settings),
        *differences(known, "prominence_cross_field", ["is_cross_field"], fits),
    ):
        yield replace(row, result=lack or row.result)

    later = frame.assign(
        context_count=frame["second_context_count"], is_influential=frame["second_is_influential"]
    ).dropna(subset="context_count")
    lack = sample.lacking() or (not_estimable(NO_SECOND_PROMINENCE) if later.empty else None)
    for row in _correlations(replace(sample, frame=later), settings):
        yield replace(row, specification="second_snapshot", result=lack or row.result)


def _correlations(sample: Sample, settings: AnalysisSettings) -> Iterator[Estimate]:
    def difference(products: Floats) -> Floats:
        return correlation(products, 1) - correlation(products, 2)

    for term, columns in {
        "context_count": ["context_count"],
        "is_influential": ["is_influential"],
        "similarity": ["similarity"],
        "difference": ["similarity", "context_count"],
    }.items():
        statistic = difference if term == "difference" else lambda products: correlation(products)
        result = sample.lacking(*columns) or within_pools(
            sample.frame, ["selection_rate", *columns], statistic, settings
        )
        yield sample.row("prominence_correlation", term, "correlation", result.against(0))


def snapshot_agreement(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    columns = ["attribute", "focal_id", "is_same", "first_taken_on", "second_taken_on"]
    compared = marts.read("fct_snapshot_comparison", columns)
    note = None
    if not compared.empty:
        first, second = compared.iloc[0][columns[-2:]]
        note = f"Snapshots taken on {first} and {second}."
    for attribute in ATTRIBUTES:
        own = compared[compared["attribute"] == attribute]
        is_same = own["is_same"].astype(float)
        if compared.empty:
            result = not_estimable(NO_SECOND_SNAPSHOT)
        elif is_same.isna().all():
            result = not_estimable("known in both snapshots for no candidate")
        else:
            result = bootstrap_mean(is_same, own["focal_id"], settings).scaled(100)
        row = Sample(POOLED, pd.DataFrame()).row("snapshot_agreement", attribute, "percent", result)
        yield replace(row, outcome="is_same", note=note)
