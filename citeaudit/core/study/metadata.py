"""Where cited works and their authors are looked up: `[masked.resolver]` and `[masked.graph]`."""

from typing import Self

from pydantic import Field, model_validator

from citeaudit.core.study.corpus import OPENALEX_URL
from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, UserPath


class ResolverSettings(Section):
    works: UserPath | None = None  # OpenAlex files; without them, the API
    base_url: BaseUrl = OPENALEX_URL
    registries: bool | None = None  # whether Crossref, DataCite and doi.org are asked too
    crossref_url: BaseUrl = "https://api.crossref.org"
    datacite_url: BaseUrl = "https://api.datacite.org"
    doi_url: BaseUrl = "https://doi.org"

    @property
    def asks_registries(self) -> bool:
        """Someone who uses files or a mirror may want nothing to leave their network."""
        if self.registries is None:
            return not self.works and self.base_url == OPENALEX_URL
        return self.registries

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.works and self.registries:
            raise ValueError("with 'works' no service is asked, so remove it or 'registries'")
        return self


class GraphSettings(Section):
    works: UserPath | None = None  # OpenAlex files,
    edges: UserPath | None = None  # or an edge list; with neither, the API
    base_url: BaseUrl = OPENALEX_URL
    from_year: int = Field(2015, ge=1000, le=9999)
    to_year: int = Field(2024, ge=1000, le=9999)
    max_authors: int = Field(25, ge=2, le=99)  # OpenAlex's lists stop at a hundred

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.works and self.edges:
            raise ValueError("give 'works' or 'edges', not both")
        if self.from_year > self.to_year:
            raise ValueError(f"'from_year' ({self.from_year}) is after 'to_year' ({self.to_year})")
        return self
