"""Teams of coauthors from OpenAlex files, an edge list or the API."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from citeaudit.core.errors import BadInputError
from citeaudit.core.records import Record, digest
from citeaudit.core.study.metadata import GraphSettings
from citeaudit.core.user_tables import iter_table
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.client import batches, next_position, paging
from citeaudit.ingest.openalex.connection import Connection, Query
from citeaudit.ingest.openalex.files import read_records, version_of
from citeaudit.ingest.openalex.records import Json
from citeaudit.warehouse.raw import RawFolder

_ALIASES = {
    **dict.fromkeys(("source", "from", "author1", "author_1"), "author_a"),
    **dict.fromkeys(("target", "to", "author2", "author_2"), "author_b"),
    **dict.fromkeys(("publication_year", "pub_year", "pubyear", "yr", "py"), "year"),
    **dict.fromkeys(("publication_date", "pub_date", "date"), "year"),
}
_ABOUT_TIME = re.compile("year|(?<![a-z])(?:date|yr)|date$")


class Team(NamedTuple):
    author_ids: tuple[str | None, ...]
    year: int | None


class TeamsPage(Record):
    """One page of the works of a batch of authors, cut down to who wrote them."""

    author_ids: tuple[str, ...]
    next_cursor: str | None
    teams: dict[str, Team]  # by work id


def teams_from_records(path: Path, settings: GraphSettings) -> Iterator[Team]:
    latest: dict[str, tuple[str, Team]] = {}
    for work_id, record in read_records(path):
        if work_id not in latest or version_of(record) > latest[work_id][0]:
            latest[work_id] = version_of(record), _team(record)
    return (team for work_id, (_, team) in latest.items() if _counts(work_id, team, settings))


def teams_from_edges(path: Path, settings: GraphSettings) -> Iterator[Team]:
    """Without a `year` column, every edge is taken to lie in the window."""
    for row in iter_table(path, ["author_a", "author_b"], _ALIASES):
        pair = records.author_id(str(row["author_a"])), records.author_id(str(row["author_b"]))
        if "year" not in row:
            for column in filter(_ABOUT_TIME.search, row):
                raise BadInputError(
                    f"{path}: if the column '{column}' says when the two wrote together, name it "
                    "'year'. If not, remove it, and every edge counts."
                )
            yield Team(pair, None)
        elif written := str(row["year"]):
            if not re.fullmatch(r"\d{4}([.,]0+|-\d\d-\d\d)?", written):
                raise BadInputError(f"{path}: '{written}' is not a year.")
            if settings.from_year <= (year := int(written[:4])) <= settings.to_year:
                yield Team(pair, year)


def teams_from_api(
    author_ids: Sequence[str], settings: GraphSettings, store: RawFolder
) -> Iterator[Team]:
    """The teams of every work by these authors. Only what the store lacks is fetched."""
    log = f"pages/{digest(settings.model_dump())}"
    cursors = {page.author_ids: page.next_cursor for page in store.records(log, TeamsPage)}
    begun = {author for batch in cursors for author in batch}
    cursors |= {tuple(batch): "*" for batch in batches([i for i in author_ids if i not in begun])}
    with Connection(settings.base_url) as connection, store.segment(log) as segment:
        for batch, cursor in cursors.items():
            while cursor:
                page = _fetch_page(connection, batch, cursor, settings)
                segment.append(page)
                cursor = page.next_cursor
    wanted, seen = set(author_ids), set()
    yield from (Team((author,), None) for author in author_ids)  # asked about, so not unknown
    for page in store.records(log, TeamsPage):
        for work_id, team in page.teams.items():
            is_wanted = not wanted.isdisjoint(team.author_ids) and _counts(work_id, team, settings)
            if is_wanted and work_id not in seen:
                seen.add(work_id)
                yield team


def _fetch_page(
    connection: Connection, author_ids: tuple[str, ...], cursor: str, settings: GraphSettings
) -> TeamsPage:
    filters = (
        f"authorships.author.id:{'|'.join(author_ids)}",
        f"publication_year:{settings.from_year}-{settings.to_year}",
        f"authors_count:<{settings.max_authors + 1}",
    )
    query: Query = {
        "filter": ",".join(filters),
        "select": "id,publication_year,authorships",
        **paging(cursor),
    }
    page = connection.get("works", query)
    return TeamsPage(
        author_ids=author_ids,
        next_cursor=next_position(page, cursor, has_key=connection.has_key),
        teams={records.short_id(record["id"]): _team(record) for record in page["results"]},
    )


def _team(record: Json) -> Team:
    with records.reading(record):
        year = record.get("publication_year")
        return Team(tuple(records.author_ids_of(record)), int(year) if year else None)


def _counts(work_id: str, team: Team, settings: GraphSettings) -> bool:
    return (
        work_id != records.DELETED_WORK
        and settings.from_year <= (team.year or 0) <= settings.to_year
        and len(team.author_ids) <= settings.max_authors
    )
