"""The `[masked.resolver]` section."""

from pydantic import Field

from citeaudit.core.study.corpus import OPENALEX_URL, BaseUrl
from citeaudit.core.study.section import Section


class ResolverSettings(Section):
    works: str | None = Field(None, min_length=1)  # OpenAlex files; without them, the API
    base_url: BaseUrl = OPENALEX_URL
