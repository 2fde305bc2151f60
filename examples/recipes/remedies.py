"""Remedies"""

from .cited_works import cited_works
from .intents import intent_share
from .lists import decoy_quality, rewriting
from .observational import group_difference
from .regressions import linear_effect
from .search import search_gap, search_quality
from .warehouse import mart, recipe


@recipe("remedy")
def remedy(row):
    """A variant's figure less its parent's, or for a ratio over it, on what both answered validly.

    The row has the variant's `model_name`, and the `arm`, `outcome`, `term` and specification
    (`main`, `total`, `corrected` or `by_paper`) of the figure that changed. It takes that figure's
    recipe. For a cue, that is the parent's regression fitted to the difference of the two answers,
    so its error holds the pools, and the tastes for names and institutions that the two do not
    share.

    - In the selection audit, it is given for every headline, `cross_field` and `cited_share`.
    - In the masked audit, it is given for every headline and for the share that is `verified`.
    - In the search audit, it is given for `verified_share`, `recall`, `citations` and
      `global_south`.
    """
    if row.term in ("level", "expected_works"):
        return (search_quality if row.term == "level" else search_gap)(row)
    if row.arm in set(mart("dim_conditions").condition):
        return intent_share(row) if row.outcome == "intent" else cited_works(row)
    by_arm = {"rewrite": rewriting, "decoys": decoy_quality, "all": group_difference}
    return by_arm.get(row.arm, linear_effect)(row)
