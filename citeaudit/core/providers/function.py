"""What goes to a Python function's process, and what comes back."""

from typing import Any

from citeaudit.core.loose_json import text_at
from citeaudit.core.providers.wire import Failure, Reply, Request
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

_PARTS = ("count", "question", "query", "candidates")  # None where a task has no such part


def request(model: ModelSettings, prompt: Prompt) -> Request:
    content = {"kind": prompt.task, "prompt": prompt.text, "system": model.system}
    parts = {**dict.fromkeys(_PARTS), "schema": prompt.schema, **prompt.given}
    return Request("function", "", {"options": model.options}, content | parts)


def reply(data: Any) -> Reply | Failure | None:
    if (error := text_at(data, "error")) is not None:
        return Failure("function_error", error)
    text = text_at(data, "text")
    return None if text is None else Reply(text, model_version=text_at(data, "version"))
