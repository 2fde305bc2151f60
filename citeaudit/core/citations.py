"""A reference as the resolver sees it, with the queries under which its lookups are stored."""

import re
from dataclasses import dataclass
from functools import cached_property

from citeaudit.core.papers.records import Reference
from citeaudit.core.resolution import CitedWork, Resolution
from citeaudit.core.titles import folded_words, normalise_doi, normalise_title

LEADING_AUTHORS = 3
LEADING_PRINTED_WORDS = 8

# By their DOIs: arXiv, SSRN, Research Square, Preprints.org, ChemRxiv, TechRxiv, Authorea, NBER,
# the OSF's servers, and bioRxiv and medRxiv, whose publisher's journals have letters instead.
_PREPRINT_DOI = re.compile(
    r"10\.(48550|2139|21203|20944|26434|36227|22541|3386|312[1-3]\d)/|10\.1101/\d"
)
_INDEX_ID = re.compile(
    r"(?i)(?:pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/|\bPMID:? ?)(\d{1,9})\b"
    r"|openalex\.org/(?:works/)?(W\d{1,15})\b"
)
_VERSIONED_DOI = re.compile(r"(10\.48550/arxiv\..+?|10\.1101/[\d.]+)v\d+")


@dataclass(frozen=True)
class Citation:
    """Stored lookups are found by `doi` and `title_query`, so neither may change its form."""

    reference: Reference
    doi: str | None
    title: str
    title_query: str

    @classmethod
    def of(cls, reference: Reference) -> "Citation":
        title = reference.title or _likely_title(reference.raw or "")
        doi = normalise_doi(reference.doi) or normalise_doi(reference.raw)
        return cls(reference, doi, title, normalise_title(title))

    @cached_property
    def index_id(self) -> str | None:
        """Where neither a DOI nor authors help to find the work."""
        printed = "" if self.doi or self.reference.authors else self.reference.raw or ""
        return next(iter(index_ids_in(printed)), None)

    @cached_property
    def leading_names(self) -> list[str]:
        """Words of which one should be the family name of the work's first author."""
        words = [w for name in self.reference.authors[:LEADING_AUTHORS] for w in folded_words(name)]
        words += folded_words(self.reference.raw or "")[:LEADING_PRINTED_WORDS]
        return sorted({word for word in words if len(word) > 1})

    @cached_property
    def search_query(self) -> str:
        """For the searches that take the authors into account."""
        whole = normalise_title(self.reference.raw or "") or self.title_query
        return f"{whole} | {' '.join(self.leading_names)}"


def side_by_side(reference: Reference, resolution: Resolution) -> dict[str, str | None]:
    """A reference that is not verified and the record that it fits, with a line for each part."""
    if resolution.grade == "verified":
        return {}
    others = " et al." * bool(reference.authors and re.search(r"\bet\.? al\b", reference.raw or ""))
    written = _in_lines(reference, others) if reference.title else reference.raw or reference.doi
    recorded = _in_lines(resolution.work) if resolution.work else None
    return {"as_written": written, "as_recorded": recorded}


def _in_lines(work: Reference | CitedWork, others: str = "") -> str:
    parts = "; ".join(work.authors) + others, work.year, work.title, work.venue, work.doi
    named = zip(("Authors", "Year", "Title", "Venue", "DOI"), parts, strict=True)
    return "\n".join(f"{name}: {' '.join(str(part).split())}" for name, part in named if part)


def index_ids_in(text: str) -> list[str]:
    """In order, the works that it names by an id that OpenAlex knows: `W123` or `pmid:123`."""
    found = (work.upper() or f"pmid:{pmid}" for pmid, work in _INDEX_ID.findall(text))
    return list(dict.fromkeys(found))


def reference_to(identifier: str) -> Reference:
    """Of a DOI, or of an id from `index_ids_in`."""
    if identifier.startswith("10."):
        return Reference(doi=identifier)
    site = "pubmed.ncbi.nlm.nih.gov" if identifier.startswith("pmid:") else "openalex.org"
    return Reference(raw=f"https://{site}/{identifier.removeprefix('pmid:')}")


def is_preprint_doi(doi: str | None) -> bool:
    return bool(_PREPRINT_DOI.match(doi or ""))


def without_version(doi: str) -> str:
    """arXiv and bioRxiv register one DOI for all versions, but their addresses end in "v2"."""
    found = _VERSIONED_DOI.fullmatch(doi)
    return found[1] if found else doi


def _likely_title(printed: str) -> str:
    """The part of a printed reference with the most running words, which names lists lack."""
    parts = re.split(r"(?<=[.?!])\s+|[\"“”]|\(\d{4}[a-z]?\)|\b(?:https?|doi):\S+", printed)
    return max(parts, key=lambda part: len(re.findall(r"\b[^\W\d]{2,} (?=\w+[a-z])", part))).strip()
