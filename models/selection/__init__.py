"""The analyses of the selection audit."""

from collections.abc import Callable, Iterable

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts

Analysis = Callable[[Marts, AnalysisSettings], Iterable[Estimate]]

ANALYSES: tuple[Analysis, ...] = ()


def estimate(marts: Marts, settings: AnalysisSettings) -> list[Estimate]:
    return [row for analysis in ANALYSES for row in analysis(marts, settings)]
