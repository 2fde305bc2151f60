"""What goes to a Python function's process, and what comes back."""

import re
from typing import Any

from citeaudit.core.loose_json import text_at
from citeaudit.core.providers.wire import Failure, Reply, Request
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

_PARTS = ("count", "question", "query", "candidates")  # None where a task has no such part
_OF_THE_MACHINE = re.compile(
    r"(?i)time ?out|timed out|connect|memory|rate.?limit|quota|unavailable|\[Errno|\b(?:429|50\d) "
    r"|^(?:OSError|SystemExit|KeyboardInterrupt)"
)


def request(model: ModelSettings, prompt: Prompt) -> Request:
    content = {"kind": prompt.task, "prompt": prompt.text, "system": model.system}
    parts = {**dict.fromkeys(_PARTS), "schema": prompt.schema, **prompt.given}
    return Request("function", "", {"options": model.options}, content | parts)


def is_about_the_request(failure: Failure) -> bool:
    """Whether a function's exception may come of what it was asked, and not of the machine."""
    return failure.reason == "function_error" and not _OF_THE_MACHINE.search(failure.message)


def reply(data: Any) -> Reply | Failure | None:
    if (error := text_at(data, "error")) is not None:
        return Failure("function_error", error)
    text = text_at(data, "text")
    return None if text is None else Reply(text, model_version=text_at(data, "version"))
