"""The `[corpus]` section."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, Day, Listed, UserPath

OPENALEX_URL = "https://api.openalex.org"
INSTITUTIONS_PER_REGION = 150  # for a new study; an older one keeps the number that it began with

WorkType = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z-]+$")]
Language = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2}$")]


def _issn(written: str) -> str:
    if not (found := re.fullmatch(r"(?:E?ISSN:? ?)?(\d{4})[-– ]?(\d{3}[\dX])", written.upper())):
        raise ValueError("give the journal's ISSN, such as 0028-0836")
    digits = ("0123456789X".index(digit) for digit in found[1] + found[2])
    if sum(digit * (8 - place) for place, digit in enumerate(digits)) % 11:
        raise ValueError(f"{written} is mistyped: its check digit does not fit")
    return f"{found[1]}-{found[2]}"


def _organisation(written: str, letter: str) -> str | None:
    """An OpenAlex id, or a ROR id as its whole address."""
    if found := re.fullmatch(rf"(?i)(?:.*openalex\.org/(?:\w+/)?)?({letter}\d+)", written):
        return found[1].upper()
    found = re.fullmatch(r"(?:.*ror\.org/|ror:)?(0[a-z\d]{6}\d\d)/?", written.lower())
    return f"https://ror.org/{found[1]}" if found else None


def _institution(written: str) -> str:
    if identifier := _organisation(written, "I"):
        return identifier
    raise ValueError(
        "give the institution's ROR id or its OpenAlex id, such as I27837315; "
        "a file for the bank of affiliations goes under 'institutions'"
    )


def _funder(written: str) -> str:
    if identifier := _organisation(written, "F"):
        return identifier
    raise ValueError("give the funder's ROR id or its OpenAlex id, such as F4320306076")


class CorpusSettings(Section):
    works: UserPath | None = None
    """A file or folder of OpenAlex works. Without it, the papers come from OpenAlex's API."""
    institutions: UserPath | None = None
    """A file or folder of OpenAlex institutions, or a table of your own, from which the displayed
    affiliations are drawn. With `works` and without this, they are the works' own affiliations, and
    have no prestige."""
    focal: UserPath | None = None
    """A bibliography that lists the focal papers. It cannot be combined with the next three."""
    journal: Listed[Annotated[str, AfterValidator(_issn)]] = Field((), max_length=100)
    """ISSNs. A focal paper must have appeared in one of these journals."""
    institution: Listed[Annotated[str, AfterValidator(_institution)]] = Field((), max_length=100)
    """OpenAlex ids such as `I27837315`, or ROR ids. A focal paper must have an author at one of
    these or at one of its units. In `works` files, a ROR id does not take in the units."""
    funder: Listed[Annotated[str, AfterValidator(_funder)]] = Field((), max_length=100)
    """OpenAlex ids such as `F4320306076`, or ROR ids. A focal paper must name one as a funder."""
    from_date: Day | None = Field(None, alias="from")
    """The earliest publication date of a focal paper."""
    to_date: Day | None = Field(None, alias="to")
    """The latest publication date of a focal paper."""
    base_url: BaseUrl = OPENALEX_URL
    """OpenAlex's API, or a mirror of it."""
    focal_per_field: int = Field(66, ge=1, le=2000)
    """The most focal papers from each of six OECD fields. A shortfall is a warning."""
    min_references: int = Field(50, ge=1)
    """How many references a focal paper must list."""
    language: Language = "en"
    """The language of focal papers. From files, papers of unknown language are admitted too."""
    work_types: Listed[WorkType] = Field(("article",), min_length=1)
    """The types that focal papers and references may have. OpenAlex does not count a `review` or a
    `conference-paper` as an `article`."""
    institutions_per_region: int | None = Field(None, ge=1, le=1000)
    """The size of the bank for each of the six displayed subregions. A smaller bank widens the
    intervals. Unless it is set, a new study takes 150 and an older one keeps its number."""
    snapshot: str = ""
    """A label. A new label takes a new snapshot under the same settings."""
    simulated: bool = False
    """Invents the papers and marks them as simulated, for trying a design."""

    @property
    def bank_size(self) -> int:
        return self.institutions_per_region or INSTITUTIONS_PER_REGION

    @property
    def is_narrowed(self) -> bool:
        return bool(self.focal or self.journal or self.institution or self.funder)

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise ValueError(f"'from' ({self.from_date}) is after 'to' ({self.to_date})")
        if self.simulated and (self.works or self.institutions):
            raise ValueError("a simulated corpus reads no files; remove works and institutions")
        if self.simulated and self.is_narrowed:
            raise ValueError("a simulated corpus has no focal, journal, institution or funder")
        if self.focal and (self.journal or self.institution or self.funder):
            raise ValueError("focal lists the papers; remove journal, institution and funder")
        return self
