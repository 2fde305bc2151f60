"""The analyses of the masked-citation audit."""

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.masked.cited_works import cited_works
from citeaudit.models.masked.claims import qualified
from citeaudit.models.masked.conditions import condition_effects
from citeaudit.models.masked.coverage import coverage
from citeaudit.models.masked.intents import intents
from citeaudit.models.masked.judges import Validation, judge_agreement
from citeaudit.models.masked.people import people_shares
from citeaudit.models.masked.remedies import remedies
from citeaudit.models.masked.sentences import Sentences


def estimate(marts: Marts, settings: AnalysisSettings) -> list[Estimate]:
    data = Sentences(marts)
    validations = {judge: Validation(marts, judge) for judge in data.intents}
    rows = [
        *intents(data, settings),
        *coverage(data),
        *cited_works(data),
        *condition_effects(data),
        *judge_agreement(data, settings),
        *people_shares(data),
        *(row for each in validations.values() for row in each.estimates(settings)),
    ]
    return [*qualified(rows, data, validations, settings), *remedies(data, validations, settings)]
