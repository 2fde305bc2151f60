"""Samples and batches from the OpenAlex API. No page in the cache is paid for twice."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TypeVar

from citeaudit.core.records import Record, digest, now
from citeaudit.ingest.openalex.connection import Connection, Query
from citeaudit.ingest.openalex.records import Json, authorships_of, short_id
from citeaudit.warehouse.raw import RawFolder

PAGE_SIZE = 100  # also the most values that one filter takes, and the most authors in a list
MAX_SAMPLE = 10_000

T = TypeVar("T")


class FetchedPage(Record):
    path: str
    query: dict[str, str | int]
    fetched_at: datetime
    body: Json


def batches(values: Sequence[T], size: int = PAGE_SIZE) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def next_cursor(page: Json) -> str | None:
    """A full last page still names a cursor, and so may the empty page after it."""
    return (page.get("meta") or {}).get("next_cursor") if page["results"] else None


class OpenAlex:
    def __init__(self, connection: Connection, cache: RawFolder | None = None) -> None:
        self._connection = connection
        self._cache = cache

    def get(self, path: str, query: Query) -> Json:
        if self._cache is None:
            return self._connection.get(path, query)
        name = digest(path, query)
        if pages := self._cache.frozen(name, FetchedPage):
            return pages[0].body
        body = self._connection.get(path, query)
        kept = {key: value for key, value in body.items() if key != "meta"}
        if "results" in body:  # the rest of `meta` echoes the request
            meta = body.get("meta") or {}
            kept["meta"] = {key: meta.get(key) for key in ("count", "next_cursor")}
        page = FetchedPage(path=path, query=dict(query), fetched_at=now(), body=kept)
        self._cache.freeze(name, [page])
        return kept

    def sample(
        self, entity: str, filters: Sequence[str], select: str, *, size: int, seed: int
    ) -> Iterator[Json]:
        """A random sample, each record once. A page is fetched only when it is reached."""
        size = min(size, MAX_SAMPLE)
        query: Json = {"filter": ",".join(filters), "select": select, "sample": size, "seed": seed}
        seen = set()
        for number in range(1, -(-size // PAGE_SIZE) + 1):
            results = self.get(entity, query | {"per_page": PAGE_SIZE, "page": number})["results"]
            for record in results:
                if record["id"] not in seen:
                    seen.add(record["id"])
                    yield record
            if len(results) < PAGE_SIZE:
                return

    def works_where(self, name: str, values: Sequence[str], select: str) -> Iterator[Json]:
        """The works that have any of these values, each once, in the order of retrieval."""
        seen = set()
        for batch in batches(values):
            for record in self._walk({"filter": f"{name}:{'|'.join(batch)}", "select": select}):
                if record["id"] not in seen:
                    seen.add(record["id"])
                    yield record

    def with_all_authors(self, record: Json) -> Json:
        """Lists stop at a hundred authors. The single record has them all, and is free."""
        if len(authorships_of(record)) != PAGE_SIZE:
            return record
        whole = self.get(f"works/{short_id(record['id'])}", {"select": "id,authorships"})
        return record | {"authorships": whole.get("authorships") or record["authorships"]}

    def _walk(self, query: Query) -> Iterator[Json]:
        cursor: str | None = "*"
        followed, received = set(), set()
        while cursor and cursor not in followed:
            followed.add(cursor)
            page = self.get("works", {**query, "per_page": PAGE_SIZE, "cursor": cursor})
            yield from page["results"]
            received |= {record["id"] for record in page["results"]}
            # Stopping at the count saves the credit for an empty last page.
            is_done = len(received) == (page.get("meta") or {}).get("count")
            cursor = None if is_done else next_cursor(page)
