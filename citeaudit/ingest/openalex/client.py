"""Samples and batches from the OpenAlex API. No page in the cache is paid for twice."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import TypeVar

from citeaudit.core.loose_json import text_at
from citeaudit.core.records import Record, digest, now
from citeaudit.ingest.fetching import RESUME, UnansweredError
from citeaudit.ingest.openalex.connection import Connection, Query
from citeaudit.ingest.openalex.records import Json, authorships_of, is_work_id, short_id
from citeaudit.warehouse.raw import RawFolder

PAGE_SIZE = 100  # also the most values that one filter takes, and the most authors in a list
MAX_SAMPLE = 10_000  # also the last result that a numbered page reaches
MAX_LOST = 3  # of one batch's works or one sample's pages; more than that is an outage
_NUMBERED = "page:"
_QUICK_RETRIES = 2  # once a request's own retries have failed

T = TypeVar("T")


class FetchedPage(Record):
    path: str
    query: dict[str, str | int]
    fetched_at: datetime
    body: Json


def batches(values: Sequence[T], size: int = PAGE_SIZE) -> Iterator[Sequence[T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def paging(position: str) -> Query:
    """The parameters for a position in a list: "*" for its start, a cursor, or a numbered page."""
    if position.startswith(_NUMBERED):
        return {"per_page": PAGE_SIZE, "page": int(position.removeprefix(_NUMBERED))}
    return {"per_page": PAGE_SIZE, "cursor": position}


def next_position(page: Json, position: str, *, has_key: bool) -> str | None:
    """Cursors after the first need a key, so without one we count pages as far as they go."""
    meta = page.get("meta") or {}
    count, number = meta.get("count") or 0, int(paging(position).get("page", 1))
    if not page["results"]:  # which may still name a cursor
        return None
    if position.startswith(_NUMBERED) or (position == "*" and not has_key and count <= MAX_SAMPLE):
        return f"{_NUMBERED}{number + 1}" if number * PAGE_SIZE < count else None
    return None if meta.get("next_cursor") == position else meta.get("next_cursor")


class OpenAlex:
    def __init__(self, connection: Connection, cache: RawFolder | None = None) -> None:
        self._connection = connection
        self._cache = cache

    def get(self, path: str, query: Query, most_retries: int | None = None) -> Json:
        if self._cache is None:
            return self._connection.get(path, query, most_retries)
        name = digest(path, query)
        if pages := self._cache.frozen(name, FetchedPage):
            return pages[0].body
        body = self._connection.get(path, query, most_retries)
        kept = {key: value for key, value in body.items() if key != "meta"}
        if "results" in body:  # the rest of `meta` echoes the request
            meta = body.get("meta") or {}
            kept["meta"] = {key: meta.get(key) for key in ("count", "next_cursor")}
        page = FetchedPage(path=path, query=dict(query), fetched_at=now(), body=kept)
        self._cache.freeze(name, [page])
        return kept

    def sample(
        self,
        entity: str,
        filters: Sequence[str],
        select: str,
        *,
        size: int,
        seed: int,
        on_lost_page: Callable[[], None] = lambda: None,
    ) -> Iterator[Json]:
        """A random sample, each record once. A page is fetched only when it is reached."""
        size = min(size, MAX_SAMPLE)
        query: Json = {"filter": ",".join(filters), "select": select, "sample": size, "seed": seed}
        seen, lost, last = set(), 0, -(-size // PAGE_SIZE)
        for number in range(1, last + 1):
            try:
                page = self.get(entity, query | {"per_page": PAGE_SIZE, "page": number})
            except UnansweredError:
                if (lost := lost + 1) > MAX_LOST or lost == last or not self._is_up():
                    raise
                on_lost_page()
                continue
            for record in _identified(page):
                if record["id"] not in seen:
                    seen.add(record["id"])
                    yield record
            if len(page["results"]) < PAGE_SIZE:
                return

    def works_by_id(self, ids: Sequence[str], select: str) -> tuple[list[Json], list[str]]:
        """The works in the order of retrieval, and the ids on which OpenAlex keeps failing.

        One bad record fails its whole page, so a page that fails is asked for in halves.
        """
        found: list[Json] = []
        lost: list[str] = []

        def fetch(batch: Sequence[str], most_lost: int, most_retries: int | None) -> None:
            query = {"filter": f"ids.openalex:{'|'.join(batch)}", "select": select}
            try:
                found.extend(list(self._walk(query, most_retries)))
            except UnansweredError:
                if len(lost) >= most_lost or not self._is_up():
                    raise
                if len(batch) == 1:
                    lost.extend(batch)
                    return
                for half in batches(batch, -(-len(batch) // 2)):
                    fetch(half, most_lost, _QUICK_RETRIES)

        for batch in batches(ids):
            fetch(batch, len(lost) + MAX_LOST, None)
        if lost and not found:
            raise UnansweredError(f"OpenAlex is not answering for any of these works. {RESUME}")
        return found, lost

    def survivor_of(self, work_id: str) -> str | None:
        """The work into which this one was merged. Asking for a single work is free."""
        found = self.get(f"works/{work_id}", {"select": "id"}) if is_work_id(work_id) else {}
        return short_id(found["id"]) if found else None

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
        try:
            whole = self.get(f"works/{short_id(record['id'])}", {"select": "id,authorships"})
        except UnansweredError:
            if not self._is_up():
                raise
            return record  # the largest records are those that fail
        return record | {"authorships": whole.get("authorships") or record["authorships"]}

    def _is_up(self) -> bool:
        try:
            self._connection.get("works", {"select": "id", "per_page": 1}, most_retries=0)
        except UnansweredError:
            return False
        return True

    def _walk(self, query: Query, most_retries: int | None = None) -> Iterator[Json]:
        position: str | None = "*"
        followed, received = set(), set()
        while position and position not in followed:
            followed.add(position)
            page = self.get("works", {**query, **paging(position)}, most_retries)
            yield from _identified(page)
            received |= {record["id"] for record in _identified(page)}
            # Stopping at the count saves the credit for an empty last page.
            if len(received) == (page.get("meta") or {}).get("count"):
                return
            position = next_position(page, position, has_key=self._connection.has_key)


def _identified(page: Json) -> list[Json]:
    return [record for record in page["results"] if text_at(record, "id")]
