"""Two things that an interval alone would hide: a few pools, and the invalid answers."""

from dataclasses import replace

import numpy as np

from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.results import ALPHA, Result

FEW_POOLS = "a few pools carry this estimate"
COULD_OVERTURN = "invalid answers could overturn this result"

_FEW = 0.1  # of the pools
_MOST = 2 / 3  # of the variance; if pools were normal, the largest tenth would hold 44%


def allowing_for_few_pools(row: Estimate, influence: Floats) -> Estimate:
    """`influence` is what each pool adds to the estimate's error.

    Where a few pools make most of the error, that error is itself uncertain. Satterthwaite's
    degrees of freedom then come from the pools' kurtosis, and not from their number.
    """
    result, pools = row.result, row.result.n_clusters
    few = int(_FEW * pools)
    if not result.std_error or not few:
        return row
    squares = np.sort(influence**2)[::-1] / (influence @ influence)
    if (share := squares[:few].sum()) <= _MOST:
        return row
    degrees = min(2 / float(squares @ squares - 1 / pools), pools - 1.0)
    result = replace(result, degrees_of_freedom=degrees)
    if result.p_value is not None:
        result = result.against(result.null_value or 0)
    return replace(row, result=result).noting(
        f"{FEW_POOLS} ({few} of {pools} make {share:.0%} of its variance), so other papers could "
        "give a value outside its interval"
    )


def is_decisive(result: Result, margin: float) -> bool:
    """Whether a result could be read as a difference, or as the lack of one."""
    return result.p_value is not None and (result.p_value < ALPHA or result.is_within(margin))


def with_bounds(
    row: Estimate, bounds: tuple[float, float], invalid: int, margin: float
) -> Estimate:
    """Notes it if a decisive result fails at the least or the most that invalid answers allow."""
    low, high = (replace(row.result, estimate=end) for end in bounds)
    if (row.result.p_value or 0) >= ALPHA:
        stands = low.is_within(margin) and high.is_within(margin)
        fault = "which with its sampling error reaches past the margin"
    elif bounds[0] <= 0 <= bounds[1]:
        stands, fault = False, "which includes zero"
    else:  # the end that is nearer to zero must pass a one-sided test (Imbens and Manski 2004)
        stands = ((low if bounds[0] > 0 else high).against(0).p_value or 0) < 2 * ALPHA
        fault = "which with its sampling error includes zero"
    if stands:
        return row
    ends = " to ".join(f"{end:+.2f}".replace("-", "−") for end in bounds)
    figures = (
        f": supposing the worst and the best of the {invalid:,} that it lacks gives the range "
        f"{ends}, {fault}"
    )
    return row.noting(COULD_OVERTURN + figures * row.is_headline)
