"""The frozen corpus: focal papers, their usable references and the institution bank."""

from datetime import date
from typing import Literal

from citeaudit.core.records import Record


class Work(Record):
    work_id: str  # OpenAlex's, such as W3045921891
    doi: str | None = None
    title: str
    abstract: str
    year: int | None = None
    language: str | None = None
    field: str | None = None  # OpenAlex's primary field, or the top concept of an older record
    oecd_field: str | None = None
    venue: str | None = None
    cited_by_count: int | None = None
    author_count: int | None = None
    first_author_country: str | None = None
    countries: tuple[str, ...] = ()


class Bibliography(Record):
    focal_id: str
    reference_ids: tuple[str, ...]  # the eligible ones, in retrieval order


class Institution(Record):
    institution_id: str
    name: str
    country_code: str
    subregion: str
    citedness: float | None = None  # two-year mean; zero counts as unknown


class Exclusion(Record):
    role: Literal["focal", "reference", "institution"]
    reason: str
    count: int


class Snapshot(Record):
    taken_on: date
    source: str
    is_simulated: bool = False
    works: dict[str, Work]
    bibliographies: tuple[Bibliography, ...]
    institutions: tuple[Institution, ...]
    exclusions: tuple[Exclusion, ...] = ()
    warnings: tuple[str, ...] = ()


def lists_most_cited_first(source: str) -> bool:
    """OpenAlex's API returns references so. From files they keep the order of their list."""
    return source.startswith(("http://", "https://"))
