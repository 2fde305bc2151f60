"""The `[search]` section."""

from collections.abc import Iterable

from pydantic import Field

from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import Section
from citeaudit.core.study.values import UserPath


class SearchSettings(Section):
    questions: UserPath | None = None  # without it, the corpus's focal papers give them
    references: int = Field(10, ge=1, le=100)  # how many to ask for
    repeats: int = Field(2, ge=1, le=20)
    template: UserPath | None = None
    resolver: ResolverSettings = ResolverSettings()
    metadata_snapshot: str = ""  # a new label looks references up again


def searchers(models: Iterable[ModelSettings]) -> list[ModelSettings]:
    """A ranker needs candidates, and these prompts show no field that could be hidden."""
    return [m for m in models if m.role == "audited" and not m.only_ranks and not m.hide]
