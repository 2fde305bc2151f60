"""What an experiment gives the engine: planned calls, their prompts and a reader for answers."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from citeaudit.core.providers.wire import Source
from citeaudit.core.records import Record, digest


@dataclass(frozen=True)
class Prompt:
    task: str  # tells an offline model what kind of request this is
    text: str
    schema: dict[str, Any]  # sent only to models with `structured = true`
    web_search: bool = False
    search_country: str | None = None  # empty for no country; None leaves it to the provider
    may_search: bool = False  # a model with `web_search = true` searches for its answer
    # The text's parts, for a subject that reads no prose: `count`, with a `question`, or with a
    # `query` and `candidates` (each an `id` and a `text`).
    given: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


@dataclass(frozen=True)
class Reading:
    """An answer as JSON-like values, or the reason why there is none."""

    answer: Any = None
    invalid_reason: str | None = None


class PlannedCall(Record):
    call_id: str
    stage: str
    item_id: str  # what is shown; every model gets the same prompt for it
    model_name: str
    prompt_sha256: str
    derived_from: tuple[str, ...] = ()  # ids of the attempts that the item was made from


class Stage(Protocol):
    def prompt(self, item_id: str) -> Prompt: ...

    def read(self, item_id: str, text: str) -> Reading: ...


@runtime_checkable
class ReadsSources(Stage, Protocol):
    """A stage for which the sources that a reply cites are part of its answer."""

    def read_sourced(self, item_id: str, text: str, sources: Sequence[Source]) -> Reading: ...


Responder = Callable[[Prompt, int], str]  # a model that needs no network; the number is a seed


def call_id(audit_id: str, stage: str, item_id: str, model_name: str) -> str:
    return digest(audit_id, stage, item_id, model_name)
