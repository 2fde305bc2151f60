"""The `[[watch]]` entries."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Annotated, Self

from pydantic import Field, model_validator

from citeaudit.core.records import digest
from citeaudit.core.study.models import ModelSettings, ProviderSettings
from citeaudit.core.study.values import Listed

Pattern = Annotated[str, Field(min_length=1, max_length=200)]


class WatchSettings(ProviderSettings):
    """Which of a provider's models to take in, and the settings that they take."""

    patterns: Listed[Pattern] = Field(min_length=1)
    """Shell patterns (`*`, `?`, `[0-9]`) for the provider's whole id, in any letter case."""
    exclude: Listed[Pattern] = ()
    """Patterns to leave out. A model that has joined leaves if it comes to match one."""
    max_new: int = Field(2, ge=0, le=100)
    """The most new models in one audit, taken newest first."""
    max_cost_usd: float | None = Field(None, ge=0)
    """The most that one audit's new models may cost together, by `plan`'s "cost at the caps".
    Models that joined earlier do not count, and nor do judges and rewriters."""
    keep_latest: int | None = Field(None, ge=1)
    """How many of the watch's models stay. When another joins, the one that joined first leaves. By
    default, all stay."""

    @property
    def label(self) -> str:
        return f"The watch on {self.provider}"

    def matches(self, model_id: str) -> bool:
        def any_of(patterns: tuple[str, ...]) -> bool:
            return any(fnmatchcase(plain_id(model_id), plain_id(each)) for each in patterns)

        return any_of(self.patterns) and not any_of(self.exclude)

    def model_for(self, model_id: str, name: str) -> ModelSettings:
        shared = {field: getattr(self, field) for field in ProviderSettings.model_fields}
        return ModelSettings(name=name, model=model_id, **shared)

    @model_validator(mode="after")
    def _has_a_list(self) -> Self:
        if not self.is_networked or self.only_ranks:
            raise ValueError(f"{self.provider} has no list of models to watch")
        return self


def plain_id(model_id: str) -> str:
    """Gemini writes `models/` before an id in some places, and Ollama `:latest` after it."""
    return model_id.lower().removeprefix("models/").removesuffix(":latest")


def name_for(model_id: str, address: str, taken: Collection[str]) -> str:
    """A name for the results, as near to the provider's as a name may be."""
    name = re.sub(r"[^A-Za-z0-9._+-]+", "-", model_id).lstrip("._+-")[:70] or "model"
    is_taken = name.lower() in {each.lower() for each in taken}
    return f"{name}-{digest(address, model_id)[:6]}" if is_taken else name
