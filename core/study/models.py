"""The `[[models]]` entries."""

from typing import Any, Literal

from pydantic import Field

from citeaudit.core.study.section import Name, Section

Role = Literal["audited", "judge", "rewriter"]


class Price(Section):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSettings(Section):
    name: Name
    provider: str
    model: str = ""
    role: Role = "audited"
    family: str | None = None
    developer_country: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: int = Field(8, ge=1, le=1024)
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int = Field(2048, ge=1)
    max_attempts: int = Field(1, ge=1, le=10)
    structured: bool = False
    options: dict[str, Any] = Field(default_factory=dict)
    price: Price | None = None

    @property
    def is_simulated(self) -> bool:
        return self.provider == "simulated"

    @property
    def is_offline(self) -> bool:
        return self.provider in ("simulated", "local")
