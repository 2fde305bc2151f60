"""The analyses of the masked-citation audit."""

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.masked.cited_works import cited_works
from citeaudit.models.masked.conditions import condition_effects
from citeaudit.models.masked.coverage import coverage
from citeaudit.models.masked.intents import intents
from citeaudit.models.masked.judges import Validation, judge_agreement
from citeaudit.models.masked.sentences import Sentences

_FEW_PAPERS = 10


def estimate(marts: Marts, settings: AnalysisSettings) -> list[Estimate]:
    data = Sentences(marts)
    validations = {judge: Validation(marts, judge) for judge in data.intents}
    rows = [
        *intents(data, validations, settings),
        *coverage(data),
        *cited_works(data),
        *condition_effects(data),
        *judge_agreement(data, settings),
        *(row for each in validations.values() for row in each.estimates(settings)),
    ]
    return list(map(_with_caveat, rows))


def _with_caveat(row: Estimate) -> Estimate:
    if row.result.std_error is not None and row.result.n_clusters < _FEW_PAPERS:
        return row.noting(f"intervals from fewer than {_FEW_PAPERS} papers are unreliable")
    if row.result.std_error == 0:
        return row.noting("an interval has no width where all papers agree, and is then too narrow")
    return row
