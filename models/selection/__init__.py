"""The analyses of the selection audit."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import REWRITE
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.selection.decoys import decoy_quality
from citeaudit.models.selection.ensembles import ensembles
from citeaudit.models.selection.experiments import experiments
from citeaudit.models.selection.invalid_answers import invalid_answers
from citeaudit.models.selection.observational import observational
from citeaudit.models.selection.remedies import other_fields
from citeaudit.models.selection.rewriting import rewriting

Analysis = Callable[[Marts, AnalysisSettings], Iterable[Estimate]]

ANALYSES: tuple[Analysis, ...] = (
    experiments,
    invalid_answers,
    observational,
    ensembles,
    rewriting,
    decoy_quality,
    other_fields,
)


def estimate(marts: Marts, settings: AnalysisSettings) -> list[Estimate]:
    return [row for analysis in ANALYSES for row in analysis(marts, settings)]


def fresh_estimates(marts: Marts, settings: AnalysisSettings) -> list[Estimate]:
    """The same on an audit's fresh pools. Rewriting and headlines belong to the anchor alone."""
    if marts.read("fct_pool_candidates", ["focal_id"]).empty:
        return []
    found = (row for row in estimate(marts, settings) if row.arm != REWRITE)
    return [replace(row, pool_set="fresh", is_headline=False) for row in found]
