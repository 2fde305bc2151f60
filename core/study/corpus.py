"""The `[corpus]` section."""

from datetime import date

from pydantic import Field

from citeaudit.core.study.section import Section


class CorpusSettings(Section):
    works: str | None = None
    institutions: str | None = None
    from_date: date | None = Field(None, alias="from")
    to_date: date | None = Field(None, alias="to")
    base_url: str = "https://api.openalex.org"
    focal_per_field: int = Field(66, ge=1, le=2000)
    min_references: int = Field(50, ge=1)
    institutions_per_region: int = Field(30, ge=1, le=1000)
    snapshot: str = ""  # a new label takes a new snapshot under the same settings
