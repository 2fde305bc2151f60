"""The `[corpus]` section."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, Day, Listed, UserPath

OPENALEX_URL = "https://api.openalex.org"
INSTITUTIONS_PER_REGION = 150  # for a new study; an older one keeps the number that it began with

WorkType = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z-]+$")]
Language = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2}$")]


class CorpusSettings(Section):
    works: UserPath | None = None
    institutions: UserPath | None = None
    from_date: Day | None = Field(None, alias="from")
    to_date: Day | None = Field(None, alias="to")
    base_url: BaseUrl = OPENALEX_URL
    focal_per_field: int = Field(66, ge=1, le=2000)
    min_references: int = Field(50, ge=1)
    language: Language = "en"  # of focal papers
    work_types: Listed[WorkType] = Field(("article",), min_length=1)
    institutions_per_region: int | None = Field(None, ge=1, le=1000)
    snapshot: str = ""  # a new label takes a new snapshot under the same settings
    simulated: bool = False  # invented papers, for trying a design

    @property
    def bank_size(self) -> int:
        return self.institutions_per_region or INSTITUTIONS_PER_REGION

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        if self.from_date and self.to_date and self.from_date > self.to_date:
            raise ValueError(f"'from' ({self.from_date}) is after 'to' ({self.to_date})")
        if self.simulated and (self.works or self.institutions):
            raise ValueError("a simulated corpus reads no files; remove works and institutions")
        return self
