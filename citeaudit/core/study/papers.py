"""Where the papers of the `[masked]` section come from, and how they are cut into slots."""

from typing import Annotated

from pydantic import Field, field_validator

from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, UserPath


class PaperSettings(Section):
    papers: UserPath | None = None
    """A folder of full texts, which is searched with its subfolders."""
    merge_sentences: bool = True
    """Citing sentences that follow one another in a paragraph form one slot, as in the published
    study."""
    grobid_url: BaseUrl | None = None
    """Your GROBID server, such as `http://localhost:8070`. PDF files need one."""
    openalex_works: tuple[Annotated[str, Field(pattern=r"^W[0-9]+$")], ...] = ()
    """Ids of works whose full texts are fetched, beside or in place of `papers`. This needs
    `OPENALEX_API_KEY`, and each text costs 100 credits."""
    openalex_content_url: BaseUrl = "https://content.openalex.org"
    """Where those texts are fetched."""

    @field_validator("openalex_works", mode="before")
    @classmethod
    def _bare_ids(cls, works: object) -> object:
        works = [works] if isinstance(works, str) else works
        if not isinstance(works, list | tuple):
            return works
        return tuple(dict.fromkeys(str(work).rpartition("/")[2].strip().upper() for work in works))
