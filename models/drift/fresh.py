"""The selection analyses again, on an audit's fresh pools."""

from dataclasses import replace

import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import to_frame
from citeaudit.models.marts import Marts
from citeaudit.models.selection import ANALYSES
from citeaudit.models.selection.rewriting import rewriting


def fresh_estimates(marts: Marts, settings: AnalysisSettings) -> pd.DataFrame:
    """Rewriting and the declared hypotheses belong to the anchor pools alone."""
    if marts.read("fct_pool_candidates", ["focal_id"]).empty:
        return pd.DataFrame()
    analyses = (analysis for analysis in ANALYSES if analysis is not rewriting)
    rows = (replace(row, pool_set="fresh") for each in analyses for row in each(marts, settings))
    return to_frame(rows, settings.model_copy(update={"hypotheses": ()}))
