"""The `[selection.extras]` section: lookups beside the corpus, on which no prompt depends."""

from pydantic import Field, field_validator

from citeaudit.core.study.section import Section
from citeaudit.core.study.values import BaseUrl, UserPath

SEMANTIC_SCHOLAR_URL = "https://api.semanticscholar.org/graph/v1"
API = "api"


class ExtrasSettings(Section):
    embeddings: bool | str = False  # true, or a Hugging Face repository or a folder
    prominence: bool = False
    semantic_scholar_url: BaseUrl = SEMANTIC_SCHOLAR_URL
    requests_per_second: float = Field(1.0, ge=0.01, le=1000)
    second_snapshot: UserPath | None = None  # "api", or OpenAlex records
    second_snapshot_label: str = ""  # a new label takes it again

    @field_validator("embeddings")
    @classmethod
    def _quoted_switch(cls, value: bool | str) -> bool | str:
        return {"true": True, "false": False, "": False}.get(str(value).lower(), value)

    @field_validator("second_snapshot")
    @classmethod
    def _api_in_any_case(cls, value: str | None) -> str | None:
        return API if value and value.lower() == API else value
