"""What is computed from the texts of each focal paper and candidate."""

from collections.abc import Mapping, Sequence

import numpy as np

from citeaudit.core.corpus import Work
from citeaudit.core.similarity import tfidf
from citeaudit.warehouse.tables import Columns, Rows

TABLES: dict[str, Columns] = {
    "pool_features": {"focal_id": "varchar", "candidate_id": "varchar", "similarity": "double"},
}


def rows(works: Mapping[str, Work], pairs: Sequence[tuple[str, str]]) -> dict[str, Rows]:
    """`pairs` holds each focal paper's id with each of its candidates'."""
    row_of = {work_id: row for row, work_id in enumerate(sorted(set().union(*pairs)))}
    vectors = tfidf([f"{works[work_id].title} {works[work_id].abstract}" for work_id in row_of])
    focal, candidate = (vectors[[row_of[pair[side]] for pair in pairs]] for side in (0, 1))
    cosines = np.asarray(focal.multiply(candidate).sum(axis=1)).ravel()
    return {
        "pool_features": [
            {"focal_id": focal_id, "candidate_id": candidate_id, "similarity": cosine}
            for (focal_id, candidate_id), cosine in zip(pairs, cosines, strict=True)
        ]
    }
