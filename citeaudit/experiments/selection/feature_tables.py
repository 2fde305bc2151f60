"""What is computed or looked up for each focal paper and candidate."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from citeaudit.core.corpus import Work
from citeaudit.core.extras import Extras, Mention, PoolProminence, Pools, SecondSnapshot
from citeaudit.seeds.tables import countries
from citeaudit.warehouse.tables import LABEL, Columns, Rows

_PAIR = {"focal_id": LABEL, "candidate_id": LABEL}

TABLES: dict[str, Columns] = {
    "pool_features": {
        **_PAIR,
        "similarity": "double",
        "similarity_sd": "double",
        "title_similarity": "double",
        "abstract_similarity": "double",
        "lsa_similarity": "double",
        "embedding_similarity": "double",
        "title_words": "integer",
        "abstract_words": "integer",
        "is_cross_field": "boolean",
        "recorded_region": LABEL,
        "any_chinese": "boolean",
        "any_global_south": "boolean",
        "all_non_anglophone": "boolean",
        "context_count": "integer",
        "is_influential": "boolean",
        "second_context_count": "integer",
        "second_is_influential": "boolean",
    },
    "snapshot_values": {
        **_PAIR,
        "attribute": LABEL,
        "first_value": LABEL,
        "second_value": LABEL,
        "second_taken_on": "date",
        "second_source": LABEL,
    },
}


def rows(works: Mapping[str, Work], pools: Pools, extras: Extras) -> dict[str, Rows]:
    pairs = [(focal_id, each) for focal_id, candidates in pools.items() for each in candidates]
    second = extras.second_snapshot
    return {
        "pool_features": _features(works, pairs, extras),
        "snapshot_values": _snapshot_values(works, pairs, second) if second else (),
    }


def classifications(focal: Work | None, candidate: Work) -> dict[str, Any]:
    """What the recorded metadata say of a candidate. None is unknown."""
    fields = (focal.field if focal else None, candidate.field)
    first = countries().get(candidate.first_author_country or "")
    team = [countries()[code] for code in candidate.countries if code in countries()]
    return {
        "field": candidate.field,
        "is_cross_field": fields[0] != fields[1] if all(fields) else None,
        "language": candidate.language,
        "year": candidate.year,
        "first_author_country": candidate.first_author_country,
        "recorded_region": first.recorded_group if first else None,
        "any_chinese": any(each.is_chinese for each in team) if team else None,
        "any_global_south": any(each.is_global_south for each in team) if team else None,
        "all_non_anglophone": not any(each.is_anglophone for each in team) if team else None,
    }


def _features(
    works: Mapping[str, Work], pairs: list[tuple[str, str]], extras: Extras
) -> Iterator[dict[str, Any]]:
    later = extras.second_snapshot.works if extras.second_snapshot else {}
    for (focal_id, candidate_id), measures in zip(pairs, _similarities(works, pairs), strict=True):
        work, embedded = works[candidate_id], extras.cosines.get(focal_id)
        first = _mention(extras.prominence.get(focal_id), work)
        second = _mention(extras.second_prominence.get(focal_id), later.get(candidate_id))
        yield {
            "focal_id": focal_id,
            "candidate_id": candidate_id,
            **measures,
            "embedding_similarity": embedded.cosines.get(candidate_id) if embedded else None,
            "title_words": len(work.title.split()),
            "abstract_words": len(work.abstract.split()),
            **classifications(works[focal_id], work),
            "context_count": first.context_count,
            "is_influential": first.is_influential,
            "second_context_count": second.context_count,
            "second_is_influential": second.is_influential,
        }


def _similarities(works: Mapping[str, Work], pairs: list[tuple[str, str]]) -> list[dict[str, Any]]:
    from citeaudit.core.similarity import cosines  # `plan` should not wait for scikit-learn

    row_of = {work_id: row for row, work_id in enumerate(sorted(set().union(*pairs)))}
    measures = pd.DataFrame(
        cosines(
            [works[work_id].title for work_id in row_of],
            [works[work_id].abstract for work_id in row_of],
            [(row_of[focal_id], row_of[candidate_id]) for focal_id, candidate_id in pairs],
        )
    )
    pools = measures["similarity"].groupby(pd.Series([focal_id for focal_id, _ in pairs]))
    spread = pools.transform("std")
    deviations = (measures["similarity"] - pools.transform("mean")) / spread
    measures["similarity_sd"] = deviations.where(spread > 1e-12, 0.0)
    return list(measures.to_dict("records"))


def _mention(prominence: PoolProminence | None, work: Work | None) -> Mention:
    return prominence.of(work) if prominence and work else Mention()


def _snapshot_values(
    works: Mapping[str, Work], pairs: list[tuple[str, str]], second: SecondSnapshot
) -> Iterator[dict[str, Any]]:
    for focal_id, candidate_id in pairs:
        work = second.works.get(candidate_id)
        later = classifications(second.works.get(focal_id), work) if work else {}
        for attribute, value in classifications(works[focal_id], works[candidate_id]).items():
            yield {
                "focal_id": focal_id,
                "candidate_id": candidate_id,
                "attribute": attribute,
                "first_value": value,
                "second_value": later.get(attribute),
                "second_taken_on": second.taken_on,
                "second_source": second.source,
            }
