"""The analyses of what the study did not vary: texts, recorded metadata and prominence."""

from collections.abc import Iterator

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.selection.candidates import samples
from citeaudit.models.selection.prominence import prominence, snapshot_agreement
from citeaudit.models.selection.recorded import affiliations, cross_field
from citeaudit.models.selection.selected_lists import selected_lists
from citeaudit.models.selection.text_similarity import text_similarity


def observational(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    pools = marts.read("fct_pool_candidates", ["oecd_field"])
    fields = sorted(pools["oecd_field"].dropna().unique())
    for sample in samples(marts):
        yield from text_similarity(sample, settings)
        yield from affiliations(sample)
        yield from cross_field(sample, fields, settings)
        yield from prominence(sample, settings)
    yield from selected_lists(marts, fields, settings)
    yield from snapshot_agreement(marts, settings)
