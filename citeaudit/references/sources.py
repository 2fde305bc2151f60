"""Look DOIs and titles up in OpenAlex files or in its API."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from citeaudit.core.records import now
from citeaudit.core.resolution import CitedWork, Lookup, LookupKind
from citeaudit.core.titles import normalise_doi, plain_title, title_keys
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.client import PAGE_SIZE, OpenAlex, batches
from citeaudit.ingest.openalex.connection import RefusedQueryError
from citeaudit.ingest.openalex.files import read_records, version_of
from citeaudit.ingest.openalex.records import METADATA_FIELDS, Json

DOIS_PER_REQUEST = 40  # keeps the address under OpenAlex's 4 KB
MAX_WORKS_PER_LOOKUP = 100
MAX_AUTHOR_NAMES = 10
MAX_SEARCH_WORDS = 40

_FILTER_SAFE_DOI = re.compile(r"[\w./()-]{1,80}", re.ASCII)
# A comma, ? or * is refused even when escaped, and the rest are operators. Dots and apostrophes
# inside a word stay, because the index keeps "don't" and "2.0" whole.
_SEARCH_SYNTAX = re.compile(r"""\d+(?:,\d{3})+|[!"#$%&()*+,/:;<=>?@[\\\]^`|~“”-]|\B['.]|['.]\B""")


def search_files(path: Path, dois: Collection[str], titles: Mapping[str, str]) -> Iterator[Lookup]:
    """One pass that keeps only the hits. `titles` maps each query to a title as it was written."""
    queries_by_key = defaultdict(set)
    for query, title in titles.items():
        for key in title_keys(title):
            queries_by_key[key].add(query)
    hits: dict[tuple[LookupKind, str], set[str]] = defaultdict(set)
    latest: dict[str, tuple[str, CitedWork]] = {}
    for work_id, record in read_records(path):
        with records.reading(record):
            keys = title_keys(records.title_of(record))
            doi = normalise_doi(record.get("doi"))
        found: list[tuple[LookupKind, str]] = [("doi", doi)] if doi and doi in dois else []
        found += [("title", query) for key in keys for query in queries_by_key.get(key, ())]
        for kind_and_query in found:
            hits[kind_and_query].add(work_id)
        if version_of(record) > latest[work_id][0] if work_id in latest else found:
            latest[work_id] = version_of(record), _cited_work(record)
    asked: dict[LookupKind, Iterable[str]] = {"doi": dois, "title": titles}
    for kind, queries in asked.items():
        for query in queries:
            yield _lookup(kind, query, path.name, [latest[i][1] for i in hits[kind, query]])


class ApiSearch:
    """A refused query becomes a failed lookup. An outage or spent credits end the search."""

    def __init__(self, api: OpenAlex, source: str) -> None:
        self._api = api
        self._source = source

    def dois(self, dois: Sequence[str]) -> Iterator[list[Lookup]]:
        plain = [doi for doi in dois if _FILTER_SAFE_DOI.fullmatch(doi)]
        odd = [[doi] for doi in dois if not _FILTER_SAFE_DOI.fullmatch(doi)]
        for batch in (*batches(plain, DOIS_PER_REQUEST), *odd):
            try:
                yield self._doi_batch(batch)
            except RefusedQueryError as error:
                yield [self._failure("doi", doi, error) for doi in batch]

    def title(self, query: str, title: str) -> Lookup:
        words = _SEARCH_SYNTAX.sub(" ", plain_title(title).lower().replace("’", "'")).split()
        search = f"title.search:{' '.join(words[:MAX_SEARCH_WORDS])}"
        keys = title_keys(title)
        try:
            page = self._api.get(
                "works", {"filter": search, "select": METADATA_FIELDS, "per_page": PAGE_SIZE}
            )
            same = [r for r in page["results"] if keys & title_keys(records.title_of(r))]
            works = [_cited_work(self._api.with_all_authors(record)) for record in same]
        except RefusedQueryError as error:
            return self._failure("title", query, error)
        has_more = ((page.get("meta") or {}).get("count") or 0) > len(page["results"])
        return _lookup("title", query, self._source, works, has_more=has_more)

    def _doi_batch(self, batch: Sequence[str]) -> list[Lookup]:
        if not _FILTER_SAFE_DOI.fullmatch(batch[0]):
            path = f"works/doi:{quote(batch[0], safe='')}"
            record = self._api.get(path, {"select": METADATA_FIELDS})
            return [_lookup("doi", batch[0], self._source, [_cited_work(record)] if record else [])]
        found = self._api.works_where("doi", batch, METADATA_FIELDS)
        works = [_cited_work(self._api.with_all_authors(record)) for record in found]
        return [
            _lookup("doi", doi, self._source, [work for work in works if work.doi == doi])
            for doi in batch
        ]

    def _failure(self, kind: LookupKind, query: str, error: Exception) -> Lookup:
        return _lookup(kind, query, self._source, []).model_copy(update={"error": str(error)})


def _lookup(
    kind: LookupKind, query: str, source: str, works: Iterable[CitedWork], has_more: bool = False
) -> Lookup:
    real = [work for work in works if work.work_id != records.DELETED_WORK]
    ranked = sorted(real, key=lambda work: (-(work.cited_by_count or 0), work.work_id))
    return Lookup(
        kind=kind,
        query=query,
        source=source,
        looked_up_at=now(),
        works=tuple(ranked[:MAX_WORKS_PER_LOOKUP]),
        is_partial=has_more or len(ranked) > MAX_WORKS_PER_LOOKUP,
    )


def _cited_work(record: Json) -> CitedWork:
    work = records.to_work(record)
    with records.reading(record):
        author_ids = records.author_ids_of(record) or [None]
        names = map(records.author_name, records.authorships_of(record)[:MAX_AUTHOR_NAMES])
        return CitedWork(
            **work.model_dump(include=set(CitedWork.model_fields)),
            authors=tuple(filter(None, names)),
            first_author_id=author_ids[0],
            last_author_id=author_ids[-1],
        )
