"""The `[search]` section."""

from collections.abc import Iterable

from pydantic import Field

from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import Section
from citeaudit.core.study.values import UserPath


class SearchSettings(Section):
    questions: UserPath | None = None
    """A table of your own questions. Without it, each focal paper of `[corpus]` gives one."""
    references: int = Field(10, ge=1, le=100)
    """How many works each prompt asks for."""
    repeats: int = Field(2, ge=1, le=20)
    """How often each question is asked. A begun audit can be given more repeats."""
    template: UserPath | None = None
    """A text file with your own prompt. It must hold `$question`, and may hold `$count` and
    `$until`, which is " from 2019 or earlier" for a paper of 2019."""
    resolver: ResolverSettings = ResolverSettings()
    metadata_snapshot: str = ""
    """A label. A new label looks references up again."""


def searchers(models: Iterable[ModelSettings]) -> list[ModelSettings]:
    """A ranker needs candidates, and these prompts show no field that could be hidden."""
    return [m for m in models if m.role == "audited" and not m.only_ranks and not m.hide]
