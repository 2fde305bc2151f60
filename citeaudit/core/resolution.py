"""Lookups of references in a bibliographic database, and what they come to."""

from datetime import datetime
from typing import Literal

from citeaudit.core.records import Record

LookupKind = Literal["doi", "title"]
MatchStatus = Literal["matched", "not_found", "ambiguous", "lookup_failed"]


class CitedWork(Record):
    work_id: str
    doi: str | None = None
    title: str
    authors: tuple[str, ...] = ()  # the first few, only to tell works of one title apart
    year: int | None = None
    venue: str | None = None
    cited_by_count: int | None = None
    author_count: int | None = None
    first_author_id: str | None = None  # None for a missing or placeholder id
    last_author_id: str | None = None
    field: str | None = None
    oecd_field: str | None = None


class Lookup(Record):
    """What the database held for one DOI or title. The match itself is derived, not stored."""

    kind: LookupKind
    query: str  # normalised
    source: str
    looked_up_at: datetime
    works: tuple[CitedWork, ...] = ()
    is_partial: bool = False  # more works may bear this title than were seen or kept
    error: str | None = None


class Resolution(Record):
    match_status: MatchStatus
    matched_by: LookupKind | None = None
    work: CitedWork | None = None
