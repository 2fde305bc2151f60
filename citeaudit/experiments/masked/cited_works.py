"""The works that each sentence cites. Python resolves each distinct reference, and SQL joins."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain
from typing import Any

import orjson
from duckdb import DuckDBPyConnection

from citeaudit.core.citations import Citation, side_by_side
from citeaudit.core.coauthors import GRAPH_OVERLAPS, CoauthorGraph
from citeaudit.core.cores import on_every_core
from citeaudit.core.masked.records import GENERATION
from citeaudit.core.papers.records import Paper, Reference
from citeaudit.core.resolution import PROBLEMS, Resolution
from citeaudit.experiments.masked.metadata import own_reference
from citeaudit.experiments.masked.tables import TABLES
from citeaudit.ingest.openalex.client import batches
from citeaudit.references.lookups import Resolver
from citeaudit.warehouse.tables import Query, load_temporary

Row = dict[str, Any]

_MANY_REFERENCES = 50_000  # that are worth every core
_BATCH = 2000
_COLUMNS = TABLES["cited_works"]
_DISTANCES = ("distance_status", "author_distance", "nearest_distance")
_AUTHORS = ("first_author_id", "last_author_id")
_OF_WORK = ("work_id", "year", "cited_by_count", "author_count", "field", *_AUTHORS)
_DESCRIBED = dict.fromkeys(("reference", *_AUTHORS), "varchar") | {
    name: kind
    for name, kind in _COLUMNS.items()
    if name not in ("filling_id", "reference_number", *_DISTANCES)
}

# A reference is known by its JSON.
_CITED = f"""
    create or replace temp table cited as
    with sentences as (
        select slot_id as filling_id, paper_id, works from slots
        union all
        select attempt_id, paper_id, json_extract(answer, '$.references[*]')::varchar[]
        from raw.attempts
        inner join raw.calls using (call_id)
        inner join slots on slot_id = split_part(item_id, ':', 1)
        where stage = '{GENERATION}' and outcome = 'valid'
    )
    select
        * exclude (works),
        unnest(works) as reference,
        generate_subscripts(works, 1) as reference_number
    from sentences
"""
_RESOLVED = """
    select
        cited.* exclude (reference),
        described.*,
        own.first_author_id as citing_first_id,
        own.last_author_id as citing_last_id,
        described.first_author_id as cited_first_id,
        described.last_author_id as cited_last_id
    from cited
    inner join described using (reference)
    inner join papers using (paper_id)
    inner join described as own on own.reference = papers.reference
"""
_ENDS = ("citing_first_id", "citing_last_id", "cited_first_id", "cited_last_id")


class CitedWorks:
    def __init__(self, db: DuckDBPyConnection, papers: list[Paper], resolve: Resolver) -> None:
        self._db = db
        self._load_references(papers)
        distinct = db.sql("select reference from cited union select reference from papers")
        references = [text for (text,) in distinct.fetchall()]
        parts, is_large = batches(references, _BATCH), len(references) > _MANY_REFERENCES
        described = on_every_core(partial(_described, resolve), parts, is_large=is_large)
        lines = chain.from_iterable(described)
        load_temporary(db, "described", _DESCRIBED, map(orjson.Fragment, lines))

    def citing(self) -> dict[str, Row]:
        """What the lookups found of each paper itself."""
        names = "paper_id, match_status, work_id, year, field"
        found = self._db.sql(f"select {names} from papers inner join described using (reference)")
        return {row[0]: dict(zip(found.columns, row, strict=True)) for row in found.fetchall()}

    def rows(self, graph: CoauthorGraph | None, early_papers: Collection[str]) -> Query:
        """The `early_papers` get no distances, since their own citing may have made the ties."""
        self._load_distances(graph)
        early = ({"paper_id": each, "status": GRAPH_OVERLAPS} for each in early_papers)
        load_temporary(self._db, "early", {"paper_id": "varchar", "status": "varchar"}, early)
        same_ends = " and ".join(f"works.{e} is not distinct from distances.{e}" for e in _ENDS)
        return Query(f"""
            select
                works.*,
                coalesce(early.status, distance_status) as distance_status,
                if(early.status is null, author_distance, null) as author_distance,
                if(early.status is null, nearest_distance, null) as nearest_distance
            from ({_RESOLVED}) as works
            left join early using (paper_id)
            left join distances on works.work_id = distances.work_id and {same_ends}
        """)

    def _load_references(self, papers: list[Paper]) -> None:
        own = ({"paper_id": p.paper_id, "reference": _text(own_reference(p))} for p in papers)
        load_temporary(self._db, "papers", {"paper_id": "varchar", "reference": "varchar"}, own)
        slots = (
            {"slot_id": s.slot_id, "paper_id": s.paper_id, "works": list(map(_text, s.references))}
            for paper in papers
            for s in paper.slots
        )
        columns = {"slot_id": "varchar", "paper_id": "varchar", "works": "varchar[]"}
        load_temporary(self._db, "slots", columns, slots)
        self._db.execute(_CITED)

    def _load_distances(self, graph: CoauthorGraph | None) -> None:
        key = dict.fromkeys(("work_id", *_ENDS), "varchar")
        columns = key | {name: _COLUMNS[name] for name in _DISTANCES}
        load_temporary(self._db, "distances", columns, ())
        found = f"select distinct {', '.join(key)} from ({_RESOLVED}) where work_id is not null"
        if graph and len(pairs := self._db.sql(found).df()):
            from citeaudit.models.distance import work_distances  # numba is slow to import

            self._db.append("distances", pairs.join(work_distances(graph, pairs))[list(columns)])


def _text(reference: Reference) -> str:
    """As an answer has it, so that a model's copy of a reference is not resolved again."""
    return reference.model_dump_json(exclude=None if reference.raw else {"raw"})


def _described(resolve: Resolver, texts: Sequence[str]) -> list[bytes]:
    references = list(map(Reference.model_validate_json, texts))
    found = resolve(references)
    return [
        orjson.dumps(dict(_fields(each, found[each]), reference=text))
        for text, each in zip(texts, references, strict=True)
    ]


def _fields(reference: Reference, resolution: Resolution) -> Row:
    citation, work = Citation.of(reference), resolution.work
    return {
        "title": citation.title,
        "title_key": citation.title_query,
        "doi": citation.doi,
        "grade": resolution.grade,
        "problems": [problem for problem in PROBLEMS if problem in resolution.problems],
        "match_status": resolution.match_status,
        "matched_by": resolution.matched_by,
        **({name: getattr(work, name) for name in _OF_WORK} if work else {}),
        **side_by_side(reference, resolution),
    }
