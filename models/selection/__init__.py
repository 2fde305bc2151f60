"""The analyses of the selection audit."""

from dataclasses import replace
from functools import partial

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import REWRITE
from citeaudit.models.estimates import Analysis, Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.selection.decoys import decoy_quality
from citeaudit.models.selection.ensembles import ensembles
from citeaudit.models.selection.experiments import experiments
from citeaudit.models.selection.invalid_answers import invalid_answers
from citeaudit.models.selection.observational import observational
from citeaudit.models.selection.remedies import other_fields
from citeaudit.models.selection.rewriting import rewriting

_ACROSS_ARMS = (invalid_answers, observational, ensembles, rewriting, decoy_quality, other_fields)


def analyses(marts: Marts, settings: AnalysisSettings) -> list[Analysis]:
    across_arms = (partial(each, marts, settings) for each in _ACROSS_ARMS)
    return [*experiments(marts, settings), *across_arms]


def fresh_analyses(marts: Marts, settings: AnalysisSettings) -> list[Analysis]:
    """The same on an audit's fresh pools."""
    if marts.read("fct_pool_candidates", ["focal_id"]).empty:
        return []
    return [partial(_as_fresh, each) for each in analyses(marts, settings)]


def _as_fresh(analysis: Analysis) -> list[Estimate]:
    """Rewriting and headlines belong to the anchor alone."""
    found = (row for row in analysis() if row.arm != REWRITE)
    return [replace(row, pool_set="fresh", is_headline=False) for row in found]
