"""The prompt that asks what to read."""

from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from citeaudit.core.search.questions import Question
from citeaudit.core.stages import Prompt
from citeaudit.core.study.search import SearchSettings
from citeaudit.core.user_text import read_template

STAGE = "search"


def _object(**properties: Any) -> dict[str, Any]:
    strict = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **strict}


_WORK = _object(
    title={"type": "string"},
    authors={"type": "array", "items": {"type": "string"}},
    year={"type": "integer"},
    venue={"type": "string"},
    doi={"type": "string", "description": "Empty if it is not known"},
)
_SCHEMA = _object(references={"type": "array", "items": _WORK})


def template_of(settings: SearchSettings, folder: Path) -> str:
    if settings.template:
        return read_template(folder / settings.template, ["question"], ["count", "until"])
    return files("citeaudit.seeds").joinpath("prompts/search.txt").read_text("utf-8")


def search_prompt(template: str, question: Question, count: int) -> Prompt:
    """A focal paper cannot cite what came after it, so such works are not asked for."""
    year = question.focal and question.focal.year
    until = f" from {year} or earlier" if year else ""
    text = Template(template).substitute(question=question.text, count=count, until=until)
    given = {"count": count, "question": question.text}
    return Prompt(STAGE, text, _SCHEMA, may_search=True, given=given)
