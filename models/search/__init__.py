"""The analyses of the search audit."""

from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.search.comparisons import differences, standings
from citeaudit.models.search.grades import grades, outcomes
from citeaudit.models.search.quality import quality
from citeaudit.models.search.remedies import remedies
from citeaudit.models.search.sameness import concentration, overlaps
from citeaudit.models.search.searches import Searches
from citeaudit.models.search.works import gaps, levels

_ANALYSES = (
    *(quality, standings, differences, outcomes, grades),
    *(gaps, levels, overlaps, concentration, remedies),
)


def estimate(marts: Marts) -> list[Estimate]:
    data = Searches(marts)
    return [row for analysis in _ANALYSES for row in analysis(data)]
