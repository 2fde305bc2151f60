"""Sets the recipes' numbers beside the published ones.

An interval is Student's t around the estimate, in logs for a quantity that was estimated in logs.
The published one differs in two ways: it ends where its quantity does, and it is wider where few
papers vary.
"""

import numpy as np
from scipy import stats

from . import cited_works, intents, lists, observational, rates, regressions, remedies, search  # noqa: F401
from .warehouse import reproduce


def recomputed(rows):
    """Rows of `fct_estimates`, with `again`, `error_again`, `low_again` and `high_again`."""
    rows = rows.dropna(subset="estimate").copy()
    rows[["again", "error_again"]] = [reproduce(row) for row in rows.itertuples()]

    reach = rows.error_again * stats.t.ppf((1 + rows.ci_level) / 2, rows.degrees_of_freedom)
    in_logs = rows.unit.isin(["odds_ratio", "geometric_mean", "ratio"]) & (rows.analysis != "srr")
    for end, sign in (("low_again", -1), ("high_again", 1)):
        factor = np.exp(sign * reach[in_logs] / rows.again[in_logs])
        rows[end] = (rows.again + sign * reach).mask(in_logs, rows.again * factor)
    return rows
