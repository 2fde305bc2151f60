"""Focal papers that a study lists in a file, and what became of each."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from citeaudit.core.loose_json import list_at, text_at
from citeaudit.core.papers.records import Reference
from citeaudit.core.titles import folded_words, normalise_doi, title_keys
from citeaudit.ingest.bibliographies import read_bibliography
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.client import OpenAlex
from citeaudit.ingest.openalex.records import Json

_MIN_DISTINCTIVE_WORDS = 5  # a shorter title needs an author to tell it from its namesakes
_MAX_YEARS_APART = 2  # a preprint and its publication
_MAX_NAMED = 10  # entries in one warning
_SEARCHED_WORDS = 30


class ListedPapers:
    """Matching is strict: a paper left out is reported, but a wrong one would pass unseen."""

    def __init__(self, path: Path) -> None:
        entries = read_bibliography(path)
        self._name = path.name
        self._works = {entry.key: entry.reference for entry in entries if not entry.problem}
        # By key: why the entry has no pool, or None once it has one.
        self._faults: dict[str, str | None] = {
            entry.key: "unreadable" if entry.problem else "not_in_source" for entry in entries
        }
        self._by_doi, self._by_title = defaultdict(list), defaultdict(list)
        for key, work in self._works.items():
            if work.doi:
                self._by_doi[work.doi].append(key)
            for title_key in title_keys(work.title or ""):
                self._by_title[title_key].append(key)
        self._keys: dict[str, set[str]] = {}  # of the entries that name a work, by its id

    def names(self, record: Json) -> bool:
        with records.reading(record):
            dois = [text_at(each, "doi") for each in (record, *list_at(record, "locations"))]
            keys = {key for doi in dois for key in self._by_doi.get(normalise_doi(doi) or "", ())}
            for title_key in title_keys(records.title_of(record)) if self._by_title else ():
                candidates = self._by_title.get(title_key, ())
                keys.update(key for key in candidates if _fits(self._works[key], record))
        self._remember(record, keys)
        return bool(keys)

    def fetch(self, api: OpenAlex, select: str) -> list[Json]:
        """By DOI, which is free, and otherwise by a search for the title."""
        found = []
        for key, work in self._works.items():
            if work.doi and (record := api.get(f"works/doi:{quote(work.doi)}", {"select": select})):
                self._remember(record, {key})  # its main DOI may be another
                found.append(record)
            elif words := " ".join(folded_words(work.title or "")[:_SEARCHED_WORDS]):
                query: Json = {"filter": f"title.search:{words}", "select": select, "per_page": 25}
                hits = api.get("works", query)["results"]
                found += [hit for hit in hits if records.is_well_formed(hit) and self.names(hit)]
        return found

    def has_pool(self, work_id: str) -> bool:
        """Through another record, such as its preprint's."""
        return all(self._faults[key] is None for key in self._keys[work_id])

    def settle(self, work_id: str, fault: str | None) -> None:
        for key in self._keys.get(work_id, ()):
            if self._faults[key] is not None:
                self._faults[key] = fault

    def unmatched(self) -> list[str]:
        """The fault of each entry for which there is no record."""
        matched = {key for keys in self._keys.values() for key in keys}
        return [fault for key, fault in self._faults.items() if fault and key not in matched]

    def warnings(self) -> Iterator[str]:
        by_fault = defaultdict(list)
        for key, fault in self._faults.items():
            by_fault[fault].append(key)
        for fault, keys in by_fault.items():
            more = f" and {len(keys) - _MAX_NAMED:,} more" * (len(keys) > _MAX_NAMED)
            if fault:
                yield f"Left out of {self._name} as {fault}: {', '.join(keys[:_MAX_NAMED])}{more}."

    def _remember(self, record: Json, keys: set[str]) -> None:
        if keys:
            self._keys.setdefault(records.short_id(record["id"]), set()).update(keys)


def _fits(work: Reference, record: Json) -> bool:
    """Whether a record of the same title is the work."""
    year = record.get("publication_year")
    if work.year and year and abs(work.year - year) > _MAX_YEARS_APART:
        return False
    names = " ".join(map(records.author_name, records.authorships_of(record)))
    if work.authors and names:
        return set(folded_words(work.authors[0])[-1:]) <= set(folded_words(names))
    return len(folded_words(work.title or "")) >= _MIN_DISTINCTIVE_WORDS
