"""Look each distinct reference up once, and resolve references offline from what was stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from citeaudit.core.matching import Citation, Lookups, is_preprint_doi, match
from citeaudit.core.papers.records import Reference
from citeaudit.core.resolution import Lookup, Resolution
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.ingest.openalex.client import OpenAlex
from citeaudit.ingest.openalex.connection import Connection
from citeaudit.references.sources import DOIS_PER_REQUEST, ApiSearch, search_files
from citeaudit.warehouse.raw import RawFolder

SEARCH_CREDITS = 10
_LOG = "lookups"


@dataclass(frozen=True)
class NeededLookups:
    dois: int
    title_searches: int
    title_searches_at_most: int  # if none of those DOIs matches

    @property
    def credits(self) -> int:
        return ceil(self.dois / DOIS_PER_REQUEST) + self.title_searches * SEARCH_CREDITS

    @property
    def credits_at_most(self) -> int:
        return self.credits + (self.title_searches_at_most - self.title_searches) * SEARCH_CREDITS


def look_up(
    references: Iterable[Reference], settings: ResolverSettings, *, folder: Path, store: RawFolder
) -> None:
    """Make the lookups that are missing or that failed. All that was done outlives a stop."""
    stored = _stored(store)
    pending = _pending(map(Citation.of, dict.fromkeys(references)), stored)
    if not pending:
        return
    dois = _missing_dois(pending, stored)
    with store.segment(_LOG) as log:
        if settings.works:
            titles = _missing_titles(pending, stored)
            for lookup in search_files(folder / settings.works, dict.fromkeys(dois), titles):
                log.append(lookup)
            return
        with Connection(settings.base_url) as connection:
            search = ApiSearch(OpenAlex(connection), settings.base_url)
            for lookups in search.dois(dois):
                log.append(*lookups)
            stored = _stored(store)
            for query, title in _missing_titles(_pending(pending, stored), stored).items():
                log.append(search.title(query, title))


def copy_lookups(references: Iterable[Reference], source: RawFolder, target: RawFolder) -> None:
    citations = list(map(Citation.of, set(references)))
    wanted = {("doi", each.doi) for each in citations}
    wanted |= {("title", each.title_query) for each in citations}
    wanted -= {(row["kind"], row["query"]) for row in target.rows(_LOG)}
    with target.segment(_LOG) as log:
        for row in source.rows(_LOG):
            if (row["kind"], row["query"]) in wanted and row["error"] is None:
                log.append(Lookup(**row))


def resolve(references: Iterable[Reference], store: RawFolder) -> dict[Reference, Resolution]:
    """A reference whose lookup failed, or was never made, is `lookup_failed`."""
    stored = _stored(store)
    return {each: match(Citation.of(each), stored) for each in dict.fromkeys(references)}


def needed_lookups(references: Iterable[Reference], store: RawFolder) -> NeededLookups:
    stored = _stored(store)
    pending = _pending(map(Citation.of, dict.fromkeys(references)), stored)
    dois = set(_missing_dois(pending, stored))
    beyond_doi = [each for each in pending if each.doi not in dois or is_preprint_doi(each.doi)]
    return NeededLookups(
        dois=len(dois),
        title_searches=len(_missing_titles(beyond_doi, stored)),
        title_searches_at_most=len(_missing_titles(pending, stored)),
    )


def _stored(store: RawFolder) -> Lookups:
    lookups = store.records(_LOG, Lookup)
    return {(lookup.kind, lookup.query): lookup for lookup in lookups if lookup.error is None}


def _pending(citations: Iterable[Citation], stored: Lookups) -> list[Citation]:
    """Those with no outcome yet, and preprints whose publication has not been searched for."""
    return [
        each
        for each in citations
        if match(each, stored).match_status == "lookup_failed"
        or (is_preprint_doi(each.doi) and each.title_query and not _is_searched(each, stored))
    ]


def _is_searched(citation: Citation, stored: Lookups) -> bool:
    return ("title", citation.title_query) in stored


def _missing_dois(citations: Sequence[Citation], stored: Lookups) -> list[str]:
    return sorted({each.doi for each in citations if each.doi and ("doi", each.doi) not in stored})


def _missing_titles(citations: Sequence[Citation], stored: Lookups) -> dict[str, str]:
    """In the order of the titles, so that a day's credits favour no model and no paper."""
    titles = sorted((each.title_query, each.title) for each in citations)
    return {query: title for query, title in titles if query and ("title", query) not in stored}
