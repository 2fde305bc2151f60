"""Look each distinct reference up once, and resolve references offline from what was stored."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path

from citeaudit.core.citations import Citation, is_preprint_doi
from citeaudit.core.comparing.titles import main_titles
from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.matching import EXACT_KINDS, Key, Match
from citeaudit.core.papers.records import Reference
from citeaudit.core.records import Record
from citeaudit.core.resolution import Lookup, LookupKind, Resolution
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.references.files import search_files
from citeaudit.references.services import DOIS_PER_REQUEST, Services
from citeaudit.warehouse.raw import RawFolder

SEARCH_CREDITS = 10

Progress = Callable[
    [LookupKind, int, int], None
]  # how many lookups of a kind are done, of how many

_LOG, _SCOPES = "lookups", "scopes"
_INDEX_KINDS: tuple[LookupKind, ...] = (*EXACT_KINDS, "id", "near")
# The cheapest first. What one finds often spares the next, or gives a DOI to ask about.
_ORDER: tuple[LookupKind, ...] = (
    *("doi", "id", "crossref_doi", "registry", "crossref_search"),
    *("doi", "title", "near", "doi", "crossref_doi"),
)


class Scope(Record):
    """The kinds of lookup that a store's references are due, so that a rebuild knows of gaps."""

    kinds: tuple[LookupKind, ...]


@dataclass(frozen=True)
class NeededLookups:
    dois: int
    title_searches: int
    title_searches_at_most: int  # if neither those DOIs nor Crossref find a work

    @property
    def credits(self) -> int:
        return ceil(self.dois / DOIS_PER_REQUEST) + self.title_searches * SEARCH_CREDITS

    @property
    def credits_at_most(self) -> int:
        return self.credits + (self.title_searches_at_most - self.title_searches) * SEARCH_CREDITS


def look_up(
    references: Iterable[Reference],
    settings: ResolverSettings,
    *,
    folder: Path,
    store: RawFolder,
    progress: Progress = lambda *_: None,
) -> None:
    """Make the lookups that are missing or that failed. All that was done outlives a stop."""
    stored = _Stored(store, settings)
    _record_scope(store, stored.kinds)
    pending = [each for each in map(stored.match, _citations(references)) if each.wanted]
    if not pending:
        return
    with store.segment(_LOG) as log:
        if settings.works:
            log.append(*search_files(folder / settings.works, _all_that_may_help(pending, stored)))
            return
        with Services(settings) as services:
            tried: set[Key] = set()
            for kind in _ORDER:
                asked, done = _next_queries(kind, pending, tried, stored.failed), 0
                tried.update((kind, query) for query in asked)
                if asked:
                    progress(kind, done, len(asked))
                    for lookups in services.look_up(kind, asked):
                        log.append(*lookups)
                        stored.add(lookups)
                        progress(kind, done := done + len(lookups), len(asked))
                    pending = [m for each in pending if (m := stored.match(each.citation)).wanted]
    if services.outages and pending:
        raise StoppedEarlyError(" ".join(services.outages.values()))


def resolve(references: Iterable[Reference], store: RawFolder) -> dict[Reference, Resolution]:
    """A reference whose lookup failed, or was never made, is `unchecked`."""
    return Resolver(store)(references)


class Resolver:
    """As `resolve`, for many batches. It reads the store once, in the process that first asks."""

    def __init__(self, store: RawFolder) -> None:
        self._store = store

    def __call__(self, references: Iterable[Reference]) -> dict[Reference, Resolution]:
        return {c.reference: self._stored.match(c).resolution for c in _citations(references)}

    @cached_property
    def _stored(self) -> "_Stored":
        return _Stored(self._store)


def resolve_in_files(references: Iterable[Reference], works: Path) -> dict[Reference, Resolution]:
    """The same as `look_up` and then `resolve`, with nothing stored."""
    stored, citations = _Stored(None), _citations(references)
    stored.add(search_files(works, _all_that_may_help(map(stored.match, citations), stored)))
    return {each.reference: stored.match(each).resolution for each in citations}


def copy_lookups(references: Iterable[Reference], source: RawFolder, target: RawFolder) -> None:
    stored = _Stored(source)
    wanted = {key for each in _citations(references) for key in stored.match(each).consulted}
    wanted -= {(row["kind"], row["query"]) for row in target.rows(_LOG)}
    if _scope_of(source):
        _record_scope(target, stored.kinds)
    with target.segment(_LOG) as log:
        for key, lookup in stored.lookups.items():
            if key in wanted:
                log.append(lookup)


def needed_lookups(
    references: Iterable[Reference], settings: ResolverSettings, store: RawFolder
) -> NeededLookups:
    """Of OpenAlex, which alone charges for them."""
    stored = _Stored(store, settings)
    asked = [
        (key, m.citation) for m in map(stored.match, _citations(references)) for key in m.wanted
    ]
    dois = {query for (kind, query), _ in asked if kind in ("doi", "id")}
    searches = {key for key, each in asked if key[0] == "title" or _is_paid_near(key, each)}
    has_crossref = "crossref_search" in stored.kinds
    certain = {
        key
        for key, each in asked
        if key[0] == "title"
        and (is_preprint_doi(each.doi) or not (has_crossref or each.doi in dois))
    }
    return NeededLookups(len(dois), len(certain), len(searches))


class _Stored:
    def __init__(self, store: RawFolder | None, settings: ResolverSettings | None = None) -> None:
        self.lookups: dict[Key, Lookup] = {}
        self.failed: set[Key] = set()
        self.kinds = _INDEX_KINDS
        if store is None:
            return
        self.add(store.records(_LOG, Lookup))
        scope = _scope_of(store)
        if scope is None and store.segments(_LOG):
            # Its audits found exact titles only. Finding more in the next would look like drift.
            self.kinds = EXACT_KINDS
        elif scope and settings is None:
            self.kinds = scope.kinds
        elif settings and settings.asks_registries:
            self.kinds = tuple(dict.fromkeys(_ORDER))

    def add(self, lookups: Iterable[Lookup]) -> None:
        for lookup in lookups:
            if lookup.error is None:
                self.lookups[lookup.kind, lookup.query] = lookup
            else:
                self.failed.add((lookup.kind, lookup.query))

    def match(self, citation: Citation) -> Match:
        return Match(citation, self.lookups, self.kinds)


def _scope_of(store: RawFolder) -> Scope | None:
    return [None, *store.records(_SCOPES, Scope)][-1]


def _record_scope(store: RawFolder, kinds: tuple[LookupKind, ...]) -> None:
    if kinds != EXACT_KINDS and _scope_of(store) != Scope(kinds=kinds):
        store.append(_SCOPES, Scope(kinds=kinds))


def _citations(references: Iterable[Reference]) -> list[Citation]:
    return [Citation.of(reference) for reference in dict.fromkeys(references)]


def _all_that_may_help(pending: Iterable[Match], stored: _Stored) -> dict[Key, Citation]:
    """Files are read once, so a search cannot wait to see whether another one makes it needless."""
    return {
        key: each.citation
        for each in pending
        for key in sorted(each.consulted)
        if key not in stored.lookups
    }


def _next_queries(
    kind: LookupKind, pending: Iterable[Match], tried: set[Key], failed: set[Key]
) -> Mapping[str, Citation]:
    """Sorted, so that a day's credits favour no model and no paper. Those that failed before come
    last, so that they never hold up the rest."""
    asked = {key: m.citation for m in pending for key in m.wanted if key[0] == kind}
    keys = sorted(asked.keys() - tried, key=lambda key: (key in failed, key))
    return {key[1]: asked[key] for key in keys}


def _is_paid_near(key: Key, citation: Citation) -> bool:
    return key[0] == "near" and bool(main_titles(citation.title))
