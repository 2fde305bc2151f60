"""The prompts that rewrite an abstract and judge a rewrite, and the readers of their answers."""

import json
import re
from collections.abc import Iterable, Mapping
from string import Template
from typing import Any

from citeaudit.core.corpus import Work
from citeaudit.core.reasoning import without_reasoning
from citeaudit.core.records import Record
from citeaudit.core.rewriting.targets import Target
from citeaudit.core.stages import Prompt, Reading
from citeaudit.core.user_text import one_line

REWRITING, MEANING = "rewriting", "meaning"
VERSIONS = ("shared_words", "grammar", "other_words")

_SYNONYMS = "Replace every occurrence of these words with a synonym. Change no other content word."
_TOWARDS = (
    "Replace every occurrence of these words with the nearest in meaning from the vocabulary. "
    "Change no other content word."
)
_GRAMMAR = "Change the grammar and the word order only. Keep every content word, and add none."


class Draft(Record):
    """One version of a target's abstract. It has no text if the rewriter gave no valid answer."""

    focal_id: str
    candidate_id: str
    version: str
    abstract: str | None = None
    attempt_id: str | None = None

    @property
    def item_id(self) -> str:
        return item_id(self.focal_id, self.version)


def item_id(focal_id: str, version: str) -> str:
    return f"{focal_id}:{version}"


class RewritingStage:
    def __init__(self, targets: Iterable[Target], works: Mapping[str, Work], template: str) -> None:
        self.items = {
            item_id(target.focal_id, version): (target, version)
            for target in targets
            for version in VERSIONS
        }
        self._works, self._template = works, Template(template)

    def prompt(self, item_id: str) -> Prompt:
        target, version = self.items[item_id]
        if version == "grammar":
            edit = _GRAMMAR
        elif version == "other_words":
            edit = f"{_SYNONYMS}\nWords: {', '.join(target.control_words)}"
        else:
            edit = f"{_TOWARDS if target.new_words else _SYNONYMS}\n"
            edit += f"Words: {', '.join(target.treated_words)}"
            if target.new_words:
                edit += f"\nVocabulary: {', '.join(target.new_words)}"
        abstract = one_line(self._works[target.candidate_id].abstract)
        text = self._template.substitute(edit=edit, abstract=abstract)
        return Prompt(REWRITING, text, _schema("abstract", "string"))

    def read(self, item_id: str, text: str) -> Reading:
        reading = _value(text, "abstract")
        if reading.invalid_reason:
            return reading
        if not isinstance(reading.answer, str) or not reading.answer.strip():
            return Reading(invalid_reason="bad_value")
        return Reading(answer=one_line(reading.answer))


class MeaningStage:
    def __init__(self, drafts: Iterable[Draft], works: Mapping[str, Work], template: str) -> None:
        self.items = {draft.item_id: draft for draft in drafts if draft.abstract}
        self._works, self._template = works, Template(template)

    def prompt(self, item_id: str) -> Prompt:
        draft = self.items[item_id]
        original = one_line(self._works[draft.candidate_id].abstract)
        text = self._template.substitute(original=original, rewritten=draft.abstract)
        return Prompt(MEANING, text, _schema("meaning", "number"))

    def read(self, item_id: str, text: str) -> Reading:
        reading = _value(text, "meaning")
        is_score = type(reading.answer) in (int, float) and 0 <= reading.answer <= 1
        return (
            reading if is_score or reading.invalid_reason else Reading(invalid_reason="bad_value")
        )


def shown(prompt: Prompt, label: str) -> str:
    """The text on a prompt's line `label: …`, for the offline models."""
    line = re.search(rf"^{label}: (.*)", prompt.text, re.MULTILINE)
    return line[1] if line else ""


def _schema(key: str, kind: str) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {key: {"type": kind}},
        "required": [key],
        "additionalProperties": False,
    }


def _value(text: str, key: str) -> Reading:
    """The one value that the answer gives for a key, wherever the object stands in it."""
    pattern = rf'"{key}"\s*:\s*("(?:[^"\\]|\\.)*+"|[\w.+-]+)'
    found = set(re.findall(pattern, without_reasoning(text), re.IGNORECASE))
    if len(found) != 1:
        return Reading(invalid_reason="ambiguous" if found else "no_object")
    try:
        value = json.loads(found.pop(), strict=False)
        json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair cannot be stored
    except ValueError:
        return Reading(invalid_reason="bad_value")
    return Reading(answer=value)
