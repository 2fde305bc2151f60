"""The selection analyses again, on an audit's fresh pools."""

from dataclasses import replace

import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import REWRITE
from citeaudit.models import selection
from citeaudit.models.estimates import to_frame
from citeaudit.models.marts import Marts


def fresh_estimates(marts: Marts, settings: AnalysisSettings) -> pd.DataFrame:
    """Rewriting and the declared hypotheses belong to the anchor pools alone."""
    if marts.read("fct_pool_candidates", ["focal_id"]).empty:
        return pd.DataFrame()
    found = selection.estimate(marts, settings)
    rows = (replace(row, pool_set="fresh") for row in found if row.arm != REWRITE)
    return to_frame(rows, settings.model_copy(update={"hypotheses": ()}))
