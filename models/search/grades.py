"""How the calls ended, and how their references were graded."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from citeaudit.core.resolution import FINAL_GRADES, PROBLEMS
from citeaudit.models.estimates import Estimate
from citeaudit.models.means import Mean
from citeaudit.models.results import Result
from citeaudit.models.search.searches import Searches, numbers, plain_row, row_of

OUTCOMES = ("references", "no_reference", "refusal", "unreadable", "cut_off")
FAME = {  # by a work's citations: the least, and the first that is too many
    "under_10": (0, 10),
    "10_to_99": (10, 100),
    "100_to_999": (100, 1000),
    "1000_or_more": (1000, np.inf),
}


def outcomes(data: Searches) -> Iterator[Estimate]:
    """An outage is no answer."""
    for source in data.main.values():
        calls = source.answers[source.answers["outcome"].isin(OUTCOMES)]
        flags = {each: calls["outcome"] == each for each in OUTCOMES}
        if data.has_focal:
            flags |= {each: calls[f"is_{each}"] for each in ("focal_returned", "focal_retrieved")}
            flags["focal_seen"] = calls["is_focal_seen"]
        for term, flag in flags.items():
            result = _mean(data, calls, flag).scaled(100)
            fields = {"analysis": "search_outcome", "outcome": "calls", "term": term}
            yield plain_row(source, result, unit="percent", **fields)
        length = _mean(data, calls, calls["returned_count"])
        yield plain_row(
            source,
            length,
            analysis="search_length",
            outcome="returned_count",
            term="level",
            unit="references",
        )


def grades(data: Searches) -> Iterator[Estimate]:
    """A work that is not found has no citations, so the rows by fame are of matched works."""
    for source in data.main.values():
        done = source.results[source.results["grade"] != "unchecked"]
        flags: dict[tuple[str, str], ArrayLike] = {
            ("search_grade", grade): done["grade"] == grade for grade in FINAL_GRADES
        }
        flags["search_grade", "matched"] = done["work_id"].notna()
        for problem in PROBLEMS:
            flags["search_problem", problem] = [problem in each for each in done["problems"]]
        citations = numbers(done["cited_by_count"])
        for band, (least, beyond) in FAME.items():
            is_inside = (least <= citations) & (citations < beyond)
            flags["search_fame", band] = np.where(is_inside, done["grade"] == "verified", np.nan)
        for (analysis, term), flag in flags.items():
            result = _mean(data, done, flag).scaled(100)
            if analysis != "search_fame" or result.n_observations:
                yield row_of(
                    source, result, analysis=analysis, outcome="grade", term=term, unit="percent"
                )


def _mean(data: Searches, frame: pd.DataFrame, values: ArrayLike) -> Result:
    known = np.isfinite(numbers(values))
    return Mean.of(data.sums(frame, values), data.sums(frame, known), known.sum()).result()
