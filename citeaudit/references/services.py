"""Make lookups on the network: each kind at its service, in batches where it takes them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Self

from citeaudit.core.citations import Citation, without_version
from citeaudit.core.comparing.titles import likeness
from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.resolution import UNINDEXED, CitedWork, Lookup, LookupKind
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.core.titles import plain_title
from citeaudit.ingest.openalex.client import OpenAlex, batches
from citeaudit.ingest.openalex.connection import Connection, RefusedQueryError
from citeaudit.ingest.registries import Crossref, DataCite, Handles, RefusedLookupError
from citeaudit.references.openalex import FILTER_SAFE_DOI, OpenAlexSearch
from citeaudit.references.works import lookup_of

DOIS_PER_REQUEST = 40  # keeps the address under OpenAlex's 4 KB
MAX_FAILURES_IN_A_ROW = 2  # one may be the query's own fault, such as a search that times out

_SERVICES: dict[LookupKind, str] = {
    **dict.fromkeys(("doi", "id", "title", "near"), "OpenAlex"),
    **dict.fromkeys(("crossref_doi", "crossref_search"), "Crossref"),
    "registry": "DataCite",
}


class Services(ExitStack):
    """A query that fails becomes a failed lookup. A service that is down is asked no more."""

    def __init__(self, settings: ResolverSettings) -> None:
        super().__init__()
        self._settings = settings
        self._failures = dict.fromkeys(_SERVICES.values(), 0)
        self.outages: dict[str, str] = {}  # the last complaint about each service

    def __enter__(self) -> Self:
        settings = self._settings
        api = OpenAlex(self.enter_context(Connection(settings.base_url)))
        self._openalex = OpenAlexSearch(api, settings.base_url)
        if settings.asks_registries:
            self._crossref = self.enter_context(Crossref(settings.crossref_url))
            self._datacite = self.enter_context(DataCite(settings.datacite_url))
            self._handles = self.enter_context(Handles(settings.doi_url))
        return self

    def look_up(self, kind: LookupKind, asked: Mapping[str, Citation]) -> Iterator[list[Lookup]]:
        service = _SERVICES[kind]
        for batch in _batches(kind, list(asked)):
            if self._failures[service] >= MAX_FAILURES_IN_A_ROW:
                return
            try:
                lookups = self._ask(kind, batch, asked[batch[0]])
                self._failures[service] = 0
            except (RefusedQueryError, RefusedLookupError, StoppedEarlyError) as error:
                if isinstance(error, StoppedEarlyError):
                    self._failures[service] += 1
                    self.outages[service] = str(error)
                empty = (lookup_of(kind, query, service, []) for query in batch)
                lookups = [each.model_copy(update={"error": str(error)}) for each in empty]
            yield lookups

    def _ask(self, kind: LookupKind, queries: Sequence[str], citation: Citation) -> list[Lookup]:
        match kind:
            case "doi":
                return self._openalex.dois(queries)
            case "id":
                return self._openalex.ids(queries)
            case "title":
                return [self._openalex.title(citation)]
            case "near":
                return [self._openalex.near(citation)]
            case "crossref_doi":
                return self._crossref_dois(queries)
            case "crossref_search":
                return [self._crossref_search(citation)]
            case "registry":
                return [self._registry(queries[0])]

    def _crossref_dois(self, queries: Sequence[str]) -> list[Lookup]:
        dois = [without_version(query) for query in queries]
        works, source = self._crossref.works(dois), self._settings.crossref_url
        return [
            lookup_of("crossref_doi", query, source, [work for work in works if work.doi == doi])
            for query, doi in zip(queries, dois, strict=True)
        ]

    def _crossref_search(self, citation: Citation) -> Lookup:
        written = citation.reference
        parts = (*written.authors[:3], citation.title, written.venue, written.year)
        text = written.raw or ", ".join(str(part) for part in parts if part)
        hits = self._crossref.search(plain_title(text))
        works = [work for work in hits if likeness(citation.title, work.title, written.raw)]
        source = self._settings.crossref_url
        return lookup_of("crossref_search", citation.search_query, source, works)

    def _registry(self, query: str) -> Lookup:
        """doi.org knows every agency's DOIs, but nothing of their works, not even a title."""
        doi, source = without_version(query), self._settings.datacite_url
        if not (work := self._datacite.work(doi)):
            source = self._settings.doi_url
            if self._handles.is_registered(doi):
                work = CitedWork(work_id=UNINDEXED + doi, doi=doi, title="")
        lookup = lookup_of("registry", query, source, [work] if work else [])
        return lookup.model_copy(update={"is_registered": bool(work)})


def _batches(kind: LookupKind, queries: list[str]) -> list[Sequence[str]]:
    is_batched = kind in ("doi", "id", "crossref_doi")
    plain = [query for query in queries if is_batched and FILTER_SAFE_DOI.fullmatch(query)]
    batched = set(plain)
    return [*batches(plain, DOIS_PER_REQUEST), *([q] for q in queries if q not in batched)]
