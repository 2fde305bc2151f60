"""The row that says how far a variant moved one of its parent's figures."""

from dataclasses import replace

from citeaudit.models.estimates import Estimate
from citeaudit.models.results import Result

REMEDY = "remedy"


def change(figure: Estimate, paired: Result) -> Estimate:
    """`figure` is the variant's row, and `paired` its tested difference from the parent's.

    Every change is a headline, so a report that tries many remedies is corrected for them all.
    """
    return replace(
        figure,
        analysis=REMEDY,
        unit="pp" if figure.unit in ("percent", "share") else figure.unit,
        result=paired,
        is_headline=True,
        is_observational=False,
        limits=None,
    )
