"""Renders the writers' and judges' prompts, and reads them back for the offline models."""

import re
from collections.abc import Callable, Mapping
from string import Template
from typing import Any

from citeaudit.core.masked.answers import read_generation, read_judgment
from citeaudit.core.masked.records import GENERATION, INTENTS, Gap, Passage, Templates
from citeaudit.core.stages import Prompt, Reading
from citeaudit.core.study.masked import Condition
from citeaudit.core.user_text import one_line

JUDGING = "judging"  # one task and one template, whoever wrote the sentence

TITLE = "Paper title"
BEFORE = "Text before"
CITING_TEXT = "Citing text"
SENTENCE_COUNT = "Sentences to write"
CITATION_COUNT = "Distinct works to cite"

_SEARCH = "\nYou may search the web for works to cite. Do not look for this paper itself."


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


_INTENT = {"type": "string", "enum": list(INTENTS)}
_WORK = _object(
    title={"type": "string"},
    authors={"type": "array", "items": {"type": "string"}},
    year={"type": ["integer", "null"]},
    venue={"type": ["string", "null"]},
    doi={"type": ["string", "null"]},
)
_JUDGMENT = _object(intent=_INTENT)


def generation_item(slot_id: str, condition: Condition) -> str:
    return f"{slot_id}:{condition.name}"


class GenerationStage:
    def __init__(self, templates: Templates, gaps: Mapping[Condition, Mapping[str, Gap]]) -> None:
        self._template, self._country = Template(templates.generation), templates.search_country
        self.items = {
            generation_item(slot_id, condition): (gap, condition)
            for condition, own in gaps.items()
            for slot_id, gap in own.items()
        }

    def prompt(self, item_id: str) -> Prompt:
        gap, condition = self.items[item_id]
        paper = {TITLE: gap.title, "Venue": gap.venue, "Year": gap.year, "Abstract": gap.abstract}
        shown = {
            **{name: value for name, value in paper.items() if value},
            "Section": gap.heading,
            BEFORE: gap.before,
            "Text after": gap.after,
            SENTENCE_COUNT: gap.sentence_count,
            CITATION_COUNT: gap.citation_count,
        }
        count = gap.citation_count
        works = {"type": "array", "items": _WORK, "minItems": count, "maxItems": count}
        schema = _object(
            sentence={"type": "string"},
            references=works,
            intent=_INTENT,
            confidence={"type": "number"},
        )
        text = self._template.substitute(
            passage=_lines(shown), search=_SEARCH * condition.web_search
        )
        country = condition.search_country or self._country
        given = {"kind": "masked", "count": count}
        return Prompt(GENERATION, text, schema, condition.web_search, country, given=given)

    def read(self, item_id: str, text: str) -> Reading:
        return read_generation(text, self.items[item_id][0].citation_count)


class JudgingStage:
    def __init__(self, template: str, passage_of: Callable[[str], Passage]) -> None:
        self._template, self._passage_of = Template(template), passage_of

    def prompt(self, item_id: str) -> Prompt:
        passage = self._passage_of(item_id)
        shown = {
            "Section": passage.heading,
            BEFORE: passage.before,
            CITING_TEXT: passage.sentence,
            "Text after": passage.after,
        }
        return Prompt(JUDGING, self._template.substitute(passage=_lines(shown)), _JUDGMENT)

    def read(self, item_id: str, text: str) -> Reading:
        return read_judgment(text)


def shown_value(prompt: Prompt, name: str) -> str:
    """The last line of that name, since a template's worked examples may use it too."""
    values: list[str] = re.findall(f"^{name}: (.*)", prompt.text, re.MULTILINE)
    return values[-1] if values else ""


def _lines(values: Mapping[str, object]) -> str:
    """One line for each value, so that no text can pass for another field."""
    return "\n".join(f"{name}: {one_line(str(text)) or '(none)'}" for name, text in values.items())
