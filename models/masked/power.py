"""What a set of papers can show, before any call is paid for."""

import math
from collections.abc import Sequence

from scipy.special import stdtrit

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.results import ALPHA

POWER = 0.8
# Of slots, those in which just one of author and model contrasts. In the published study, 19% of
# the authors' sentences did, and models kept about 42% of those.
DISCORDANT = 0.22


def detectable_gap(slots: Sequence[int], headlines: int, settings: AnalysisSettings) -> float:
    """In points of contrasting sentences, for one model, from the slots of two papers or more."""
    whole = sum(slots)
    papers = whole**2 / sum(count**2 for count in slots)  # as many of one length say as much
    error = math.sqrt(100**2 * DISCORDANT / whole + settings.assumed_spread_pp**2 / papers)
    quantiles = stdtrit(max(papers - 1, 1), [1 - ALPHA / 2 / headlines, POWER])
    return float(error * quantiles.sum())
