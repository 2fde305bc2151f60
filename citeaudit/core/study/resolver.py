"""The `[masked.resolver]` section."""

from citeaudit.core.study.corpus import OPENALEX_URL
from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, UserPath


class ResolverSettings(Section):
    works: UserPath | None = None  # OpenAlex files; without them, the API
    base_url: BaseUrl = OPENALEX_URL
