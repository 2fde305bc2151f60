"""Where cited works and their authors are looked up: `[masked.resolver]` and `[masked.graph]`."""

from typing import Self

from pydantic import Field, model_validator

from citeaudit.core.study.corpus import OPENALEX_URL
from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, UserPath


class ResolverSettings(Section):
    works: UserPath | None = None
    """A file or folder of OpenAlex records. With it, no service is asked."""
    base_url: BaseUrl = OPENALEX_URL
    """OpenAlex's API, or a mirror of it."""
    registries: bool | None = None
    """Whether Crossref, DataCite and doi.org are asked too. By default they are, unless `works` or
    another `base_url` is set."""
    crossref_url: BaseUrl = "https://api.crossref.org"
    """Crossref's API."""
    datacite_url: BaseUrl = "https://api.datacite.org"
    """DataCite's API."""
    doi_url: BaseUrl = "https://doi.org"
    """The resolver of DOIs."""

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
    works: UserPath | None = None
    """A file or folder of OpenAlex works. All that fall in the window are used."""
    edges: UserPath | None = None
    """A table of coauthors, in place of `works`."""
    base_url: BaseUrl = OPENALEX_URL
    """OpenAlex's API, which is asked if neither file is given."""
    from_year: int = Field(2015, ge=1000, le=9999)
    """The first year of the window."""
    to_year: int = Field(2024, ge=1000, le=9999)
    """The last year of the window. A citing paper that had appeared by then gets no distances."""
    max_authors: int = Field(25, ge=2, le=99)
    """A larger team forms no edges. OpenAlex's lists stop at a hundred authors."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.works and self.edges:
            raise ValueError("give 'works' or 'edges', not both")
        if self.from_year > self.to_year:
            raise ValueError(f"'from_year' ({self.from_year}) is after 'to_year' ({self.to_year})")
        return self
