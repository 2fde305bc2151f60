"""A stage as one model is shown it: without the fields that the model's `hide` names."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from citeaudit.core.stages import Prompt, Reading, Stage


@runtime_checkable
class HasFields(Stage, Protocol):
    def prompt_without(self, item_id: str, hidden: tuple[str, ...]) -> Prompt: ...


@dataclass(frozen=True)
class _Blinded:
    stage: HasFields
    hidden: tuple[str, ...]

    def prompt(self, item_id: str) -> Prompt:
        return self.stage.prompt_without(item_id, self.hidden)

    def read(self, item_id: str, text: str) -> Reading:
        return self.stage.read(item_id, text)


def without(stage: Stage, hidden: tuple[str, ...]) -> Stage:
    return _Blinded(stage, hidden) if hidden and isinstance(stage, HasFields) else stage
