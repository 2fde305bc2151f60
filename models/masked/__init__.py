"""The analyses of the masked-citation audit."""

from collections.abc import Iterator
from functools import partial

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Analysis, Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.masked.cited_works import cited_works
from citeaudit.models.masked.claims import Claims
from citeaudit.models.masked.conditions import condition_effects
from citeaudit.models.masked.coverage import coverage
from citeaudit.models.masked.intents import intents
from citeaudit.models.masked.judges import Validation, judge_agreement
from citeaudit.models.masked.people import people_shares
from citeaudit.models.masked.remedies import remedies
from citeaudit.models.masked.sentences import Sentences


def analyses(marts: Marts, settings: AnalysisSettings) -> Iterator[Analysis]:
    data = Sentences(marts)
    validations = {judge: Validation(marts, judge) for judge in data.intents}
    claims = Claims(data, validations, settings)

    def qualified(analysis: Analysis) -> list[Estimate]:
        return claims.qualified(analysis())

    parts: list[Analysis] = [
        partial(intents, data, settings),
        partial(coverage, data),
        *cited_works(data),
        partial(condition_effects, data),
        partial(judge_agreement, data, settings),
        partial(people_shares, data),
        *(partial(each.estimates, settings) for each in validations.values()),
    ]
    yield from (partial(qualified, part) for part in parts)
    yield partial(remedies, data, validations, settings)
