"""Freeze the coauthorship graph in the raw store, and read it back offline."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import orjson

from citeaudit.core.coauthors import CoauthorGraph, GraphBuilder, GraphSummary
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.records import Record, digest, now
from citeaudit.core.study.metadata import GraphSettings
from citeaudit.ingest.coauthors.sources import teams_from_api, teams_from_edges, teams_from_records
from citeaudit.ingest.openalex.records import author_id
from citeaudit.warehouse.raw import RawFolder

_LOG = "graphs"
_PART_SIZE = 100_000


class GraphPart(Record):
    """A line of a frozen graph, after its summary. Edges name authors by their order here."""

    authors: list[str]
    edge_ends: list[int]  # two for each edge


def freeze_graph(
    settings: GraphSettings, author_ids: Iterable[str | None], *, folder: Path, store: RawFolder
) -> GraphSummary:
    """Make this the store's current graph. Only the API needs `author_ids`: whose works to fetch.

    A graph fetched for fewer authors would put the others too far away, so more make a new one.
    """
    is_fetched = not (settings.works or settings.edges)
    authors = sorted(set(filter(None, map(author_id, author_ids)))) if is_fetched else []
    graph_id = digest(settings.model_dump(), authors)
    if not store.is_frozen(graph_id):
        _build(graph_id, settings, authors, folder, store)
    summary = GraphSummary.model_validate_json(next(store.frozen_lines(graph_id)))
    if summary != graph_summary(store):
        store.append(_LOG, summary)
    return summary


def graph_summary(store: RawFolder) -> GraphSummary | None:
    summaries = list(store.records(_LOG, GraphSummary))
    return summaries[-1] if summaries else None


def load_graph(store: RawFolder) -> CoauthorGraph | None:
    summary = graph_summary(store)
    if summary is None:
        return None
    lines = store.frozen_lines(summary.graph_id)
    if next(lines, None) is None:
        raise CiteauditError(f"Graph {summary.graph_id} is missing from {store.path}. Restore it.")
    authors, ends = [], [np.empty(0, np.int32)]
    for part in map(orjson.loads, lines):
        authors += part["authors"]
        ends.append(np.array(part["edge_ends"], np.int32))
    return CoauthorGraph(authors, np.concatenate(ends).reshape(-1, 2))


def _build(
    graph_id: str, settings: GraphSettings, authors: list[str], folder: Path, store: RawFolder
) -> None:
    if settings.works:
        teams = teams_from_records(folder / settings.works, settings)
    elif settings.edges:
        teams = teams_from_edges(folder / settings.edges, settings)
    else:
        teams = teams_from_api(authors, settings, store)
    builder = GraphBuilder()
    for team in teams:
        builder.add_team(*team)
    graph = builder.build()
    file = settings.works or settings.edges
    if file and not len(graph.edges):
        raise BadInputError(
            f"{file} joins no two known authors between from_year = {settings.from_year} "
            f"and to_year = {settings.to_year}."
        )
    summary = GraphSummary(
        graph_id=graph_id,
        source=file or settings.base_url,
        built_at=now(),
        from_year=settings.from_year,
        to_year=settings.to_year,
        last_year=builder.last_year,
        author_count=len(graph.authors),
        edge_count=len(graph.edges),
    )
    store.freeze(graph_id, _lines(summary, graph))


def _lines(summary: GraphSummary, graph: CoauthorGraph) -> Iterator[Record]:
    yield summary
    for start in range(0, max(summary.author_count, summary.edge_count), _PART_SIZE):
        part = slice(start, start + _PART_SIZE)
        ends = graph.edges[part].ravel().tolist()
        yield GraphPart(authors=list(graph.authors[part]), edge_ends=ends)
