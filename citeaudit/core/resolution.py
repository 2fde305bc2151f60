"""Lookups of references in bibliographic databases, and what they come to."""

from datetime import datetime
from typing import Literal, get_args

from citeaudit.core.records import Record

# The first four go to the index, which is OpenAlex's API or files of its records. `id` is its own
# or PubMed's, `near` seeks a similar title by the same authors, and `registry` asks DataCite and
# then doi.org about a DOI.
LookupKind = Literal["doi", "id", "title", "near", "crossref_doi", "crossref_search", "registry"]
MatchStatus = Literal["matched", "not_found", "ambiguous", "lookup_failed"]
Grade = Literal["verified", "wrong_details", "garbled", "not_found", "ambiguous", "unchecked"]
Problem = Literal["title", "authors", "year", "venue", "doi", "retracted"]

GRADES: tuple[Grade, ...] = get_args(Grade)
FINAL_GRADES = tuple(grade for grade in GRADES if grade != "unchecked")
PROBLEMS: tuple[Problem, ...] = get_args(Problem)
MAX_AUTHOR_NAMES = 25
UNINDEXED = "doi:"  # begins the id of a record that came from a registry of DOIs

_STATUSES: dict[Grade, MatchStatus] = {
    "not_found": "not_found",
    "ambiguous": "ambiguous",
    "unchecked": "lookup_failed",
}


class CitedWork(Record):
    work_id: str
    doi: str | None = None
    title: str
    authors: tuple[str, ...] = ()  # the first few
    year: int | None = None
    venue: str | None = None
    cited_by_count: int | None = None
    author_count: int | None = None
    first_author_id: str | None = None  # None for a missing or placeholder id
    last_author_id: str | None = None
    field: str | None = None
    oecd_field: str | None = None
    language: str | None = None
    is_open_access: bool | None = None
    first_author_country: str | None = None  # of the affiliation on record
    other_dois: tuple[str, ...] = ()  # of its preprints and other copies
    other_venues: tuple[str, ...] = ()  # where those are, and other names of its venue
    is_book: bool = False
    is_deposit: bool = False  # its venue is a repository or a book series, which people do not cite
    is_retracted: bool = False
    is_pulled: bool = False  # withdrawn or removed, as a preprint can be without any retraction

    @property
    def dois(self) -> set[str]:
        return {self.doi, *self.other_dois} if self.doi else set(self.other_dois)

    @property
    def is_indexed(self) -> bool:
        return not self.work_id.startswith(UNINDEXED)


class Lookup(Record):
    """What a database held for one query. The match itself is derived, not stored."""

    kind: LookupKind
    query: str  # normalised
    source: str
    looked_up_at: datetime
    works: tuple[CitedWork, ...] = ()
    is_partial: bool = False  # more works may bear this title than were seen or kept
    is_registered: bool | None = None  # whether any agency knows the DOI, for a `registry` lookup
    error: str | None = None


class Resolution(Record):
    grade: Grade
    matched_by: Literal["doi", "title"] | None = None
    work: CitedWork | None = None
    problems: dict[Problem, str] = {}  # each with what the record has instead

    @property
    def match_status(self) -> MatchStatus:
        return _STATUSES.get(self.grade, "matched")
