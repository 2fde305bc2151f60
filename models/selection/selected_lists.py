"""Each answer beside the similarity rankers: its correlation with one, its overlap with each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED, Marts, by_model, unpooled
from citeaudit.models.results import not_estimable
from citeaudit.models.selection.candidates import NO_EMBEDDINGS, RANKERS, Sample, audited_models

_OVERLAPS = {ranker: f"shared_with_{ranker}" for ranker in RANKERS}


def selected_lists(
    marts: Marts, fields: Sequence[str], settings: AnalysisSettings
) -> Iterator[Estimate]:
    numbers = ["similarity_correlation", *_OVERLAPS.values()]
    lists = marts.read(
        "fct_selected_lists", ["call_id", "arm", "model_name", "focal_id", "oecd_field", *numbers]
    )
    pool_size, choose = marts.read("dim_audits", ["pool_size", "choose"]).iloc[0]
    frames = dict(by_model(lists, audited_models(marts), unpooled(marts)))
    for name, frame in frames.items():
        sample = Sample(name, frame)
        yield from _associations(sample, fields, settings)
        yield from _overlaps(sample, float(choose**2 / pool_size), settings)
    lists = frames[POOLED]
    for arm in sorted(lists["arm"].unique()):
        for row in _associations(Sample(POOLED, lists[lists["arm"] == arm]), fields, settings):
            yield replace(row, arm=arm)


def _associations(
    sample: Sample, fields: Sequence[str], settings: AnalysisSettings
) -> Iterator[Estimate]:
    for field in ("all", *fields):
        own = sample if field == "all" else sample.where(sample.frame["oecd_field"] == field)
        result = own.lacking("similarity_correlation") or bootstrap_mean(
            own.frame["similarity_correlation"], own.frame["focal_id"], settings
        )
        row = own.row("similarity_association", "similarity", "correlation", result.against(0))
        yield replace(row, outcome="is_selected", subgroup=field)


def _overlaps(sample: Sample, by_chance: float, settings: AnalysisSettings) -> Iterator[Estimate]:
    for ranker, column in _OVERLAPS.items():
        if sample.known([column]):
            result = bootstrap_mean(sample.frame[column], sample.frame["focal_id"], settings)
        else:
            result = sample.lacking() or not_estimable(NO_EMBEDDINGS)
        row = sample.row("ranker_overlap", ranker, "count", result.against(by_chance))
        yield replace(row, outcome="shared")
