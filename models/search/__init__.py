"""The analyses of the search audit."""

from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.search.comparisons import differences, standings
from citeaudit.models.search.grades import grades, outcomes
from citeaudit.models.search.quality import quality
from citeaudit.models.search.sameness import concentration, overlaps
from citeaudit.models.search.searches import Searches
from citeaudit.models.search.works import gaps, levels


def estimate(marts: Marts) -> list[Estimate]:
    data = Searches(marts)
    analyses = quality, standings, differences, outcomes, grades, gaps, levels
    return [row for analysis in (*analyses, overlaps, concentration) for row in analysis(data)]
