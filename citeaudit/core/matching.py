"""Which of the works that a lookup returned, if any, a reference means."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from citeaudit.core.papers.records import Reference
from citeaudit.core.resolution import CitedWork, Lookup, LookupKind, Resolution
from citeaudit.core.titles import folded_words, normalise_doi, normalise_title, title_keys

MIN_DISTINCTIVE_WORDS = 5  # shorter titles, such as "Book review", belong to many works
MIN_SPELLING_SIMILARITY = 95
MAX_YEARS_APART = 2  # a preprint and its publication
# By their DOIs: arXiv, SSRN, Research Square, Preprints.org, ChemRxiv, TechRxiv, Authorea, NBER,
# the OSF's servers, and bioRxiv and medRxiv, whose publisher's journals have letters instead.
_PREPRINT_DOI = re.compile(
    r"10\.(48550|2139|21203|20944|26434|36227|22541|3386|312[1-3]\d)/|10\.1101/\d"
)

Lookups = Mapping[tuple[LookupKind, str], Lookup]


@dataclass(frozen=True)
class Citation:
    """A reference, with the DOI and the title to look it up by."""

    reference: Reference
    doi: str | None
    title: str
    title_query: str

    @classmethod
    def of(cls, reference: Reference) -> "Citation":
        title = reference.title or _likely_title(reference.raw or "")
        doi = normalise_doi(reference.doi) or normalise_doi(reference.raw)
        return cls(reference, doi, title, normalise_title(title))


def match(citation: Citation, lookups: Lookups) -> Resolution:
    """By DOI, then by title. `lookups` holds only those that succeeded."""
    by_doi = lookups.get(("doi", citation.doi or ""))
    by_title = lookups.get(("title", citation.title_query))
    if by_doi and (works := [w for w in by_doi.works if _doi_fits(citation.reference, w)]):
        work = max(works, key=_standing)
        namesakes = lookups.get(("title", normalise_title(work.title)), by_title)
        work = _main_version(work, namesakes.works) if namesakes else work
        return Resolution(match_status="matched", matched_by="doi", work=work)
    resolution = _match_title(citation, by_title) if by_title else None
    if resolution and resolution.work:
        return resolution
    if (citation.doi and not by_doi) or (citation.title_query and not by_title):
        return Resolution(match_status="lookup_failed")
    return resolution or Resolution(match_status="not_found")


def is_preprint_doi(doi: str | None) -> bool:
    return bool(_PREPRINT_DOI.match(doi or ""))


def _doi_fits(reference: Reference, work: CitedWork) -> bool:
    """A DOI whose record has another title is no match. A typo or a lost subtitle is not that."""
    written, recorded = reference.title or "", work.title
    if not title_keys(written):
        return True
    if title_keys(written) & (title_keys(recorded) | title_keys(_main_title(recorded))):
        return True
    if title_keys(_main_title(written)) & title_keys(recorded):
        return True
    a, b = normalise_title(written), normalise_title(recorded)
    return fuzz.ratio(a, b) >= MIN_SPELLING_SIMILARITY and _numerals(a) == _numerals(b)


def _match_title(citation: Citation, lookup: Lookup) -> Resolution:
    reference = citation.reference
    is_distinctive = len(citation.title_query.split()) >= MIN_DISTINCTIVE_WORDS
    works = [work for work in lookup.works if _is_plausible(reference, work, is_distinctive)]
    if not works:
        return Resolution(match_status="ambiguous" if lookup.is_partial else "not_found")
    best, *tied = sorted(_best_supported(reference, works), key=_standing, reverse=True)
    is_unproven = lookup.is_partial and not _shared_authors(reference.authors, best.authors)
    is_main_version = all(_are_versions(best, w) and _standing(best) > _standing(w) for w in tied)
    if is_unproven or not is_main_version:
        return Resolution(match_status="ambiguous")
    work = _main_version(best, lookup.works)
    return Resolution(match_status="matched", matched_by="title", work=work)


def _main_version(work: CitedWork, namesakes: Sequence[CitedWork]) -> CitedWork:
    """One record for all versions, or a work's citations would depend on how it was cited."""
    is_distinctive = len(normalise_title(work.title).split()) >= MIN_DISTINCTIVE_WORDS
    if not (is_distinctive or _is_preprint(work)):
        return work
    return max([work, *(w for w in namesakes if _are_versions(work, w))], key=_standing)


def _is_plausible(reference: Reference, work: CitedWork, is_distinctive: bool) -> bool:
    """A distinctive title survives wrong authors or a wrong year, but not both."""
    if _shared_authors(reference.authors, work.authors):
        return is_distinctive or _years_apart(reference.year, work.year) <= MAX_YEARS_APART
    has_other_authors = bool(reference.authors and work.authors)
    has_other_year = _years_apart(reference.year, work.year) > 1
    if is_distinctive:
        return not (has_other_authors and has_other_year)
    return not (has_other_authors or has_other_year)


def _best_supported(reference: Reference, works: Sequence[CitedWork]) -> Sequence[CitedWork]:
    if len(works) == 1:
        return works
    evidence = [_evidence(reference, work) for work in works]
    return [work for work, each in zip(works, evidence, strict=True) if each == max(evidence)]


def _evidence(reference: Reference, work: CitedWork) -> tuple[int, int, bool]:
    year_gap = _years_apart(reference.year, work.year) if work.year else MAX_YEARS_APART
    return (
        _shared_authors(reference.authors, work.authors),
        -year_gap if reference.year else 0,
        bool(title_keys(reference.venue or "") & title_keys(work.venue or "")),
    )


def _are_versions(a: CitedWork, b: CitedWork) -> bool:
    same_lead = _shared_authors(a.authors[:1], b.authors[:1])
    return bool(same_lead) and _years_apart(a.year, b.year) <= MAX_YEARS_APART


def _standing(work: CitedWork) -> tuple[bool, int]:
    """A publication goes before its preprint, so that its DOI needs no search for a better one."""
    return not _is_preprint(work), work.cited_by_count or 0


def _is_preprint(work: CitedWork) -> bool:
    return is_preprint_doi(work.doi) if work.doi else "rxiv" in (work.venue or "").lower()


def _shared_authors(written: Sequence[str], recorded: Sequence[str]) -> int:
    """How many recorded family names appear, however the written names are ordered."""
    words = {word for name in written for word in folded_words(name)}
    return sum(bool(words.intersection(folded_words(name)[-1:])) for name in recorded)


def _years_apart(a: int | None, b: int | None) -> int:
    return abs(a - b) if a and b else 0


def _main_title(title: str) -> str:
    return re.split(r"[:?]|\. | [-–—] ", title, maxsplit=1)[0]


def _numerals(title: str) -> list[str]:
    return re.findall(r"\d+|\b[ivx]+\b", title)


def _likely_title(printed: str) -> str:
    """The part of a printed reference with the most running words, which names lists lack."""
    parts = re.split(r"(?<=[.?!])\s+|[\"“”]|\(\d{4}[a-z]?\)|\b(?:https?|doi):\S+", printed)
    return max(parts, key=lambda part: len(re.findall(r"\b[^\W\d]{2,} (?=\w+[a-z])", part))).strip()
