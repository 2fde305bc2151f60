"""Where the papers of the `[masked]` section come from, and how they are cut into slots."""

from typing import Annotated

from pydantic import Field, field_validator

from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, UserPath


class PaperSettings(Section):
    papers: UserPath | None = None  # a folder
    merge_sentences: bool = True
    grobid_url: BaseUrl | None = None
    openalex_works: tuple[Annotated[str, Field(pattern=r"^W[0-9]+$")], ...] = ()
    openalex_content_url: BaseUrl = "https://content.openalex.org"

    @field_validator("openalex_works", mode="before")
    @classmethod
    def _bare_ids(cls, works: object) -> object:
        works = [works] if isinstance(works, str) else works
        if not isinstance(works, list | tuple):
            return works
        return tuple(dict.fromkeys(str(work).rpartition("/")[2].strip().upper() for work in works))
