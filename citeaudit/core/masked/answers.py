"""Reads writers' and judges' answers. It takes each usual spelling, and invents nothing."""

import json
import re
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from citeaudit.core.masked.latex_in_json import with_latex_kept
from citeaudit.core.masked.records import INTENTS, Intent
from citeaudit.core.papers.bylines import split_authors
from citeaudit.core.papers.records import CITATION
from citeaudit.core.reasoning import without_reasoning
from citeaudit.core.stages import Reading
from citeaudit.core.titles import normalise_doi, normalise_title

MAX_SENTENCE_CHARACTERS = 20_000
MAX_FIELD_CHARACTERS = 2_000
MAX_BROKEN_OBJECTS = 20  # in one answer; each can cost a pass over all of it

_OPENING = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)  # a line break inside a string is still that string
_NAME_FORMS = (("", "full", "literal"), ("given", "first", "middle", "family", "last", "sur"))
_CONFIDENCE_IN_WORDS = re.compile(
    r"(?:(?:very|fairly|somewhat|not|low|medium|moderate|high|unsure|uncertain|certain|confident"
    r"|confidence|to)(?:ly)?[ _/-]?){1,4}"
)
_REASONS = {
    "sentence": "no_sentence",
    "references": "bad_reference",
    "intent": "unknown_intent",
    "confidence": "bad_confidence",
}

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_FIELD_CHARACTERS)]


def _label(written: Any) -> str:
    return written.strip(" \r\n\t.*`\"'").lower() if isinstance(written, str) else ""


def _authors(written: Any) -> Any:
    """A list of names, a list of objects with names, or one string of names."""
    if isinstance(written, str) and len(written) <= MAX_SENTENCE_CHARACTERS:
        return split_authors(written)
    return list(map(_name, written)) if isinstance(written, list) else written


def _name(written: Any) -> Any:
    if not isinstance(written, dict):
        return written
    parts = {re.sub("[ _-]|name$", "", key.lower()): value for key, value in written.items()}
    for form in _NAME_FORMS:
        if words := [parts[key] for key in form if isinstance(parts.get(key), str)]:
            return " ".join(words)
    return written


def _confidence(written: Any) -> Any:
    """A number may stand in quotes. A word such as "high" is an answer, but gives no number."""
    if not isinstance(written, str):
        return written
    if number := re.fullmatch(r"\s*(\d{0,3}\.?\d{1,20}) ?(%?)\s*", written):
        return float(number[1]) / (100 if number[2] else 1)
    return None if _CONFIDENCE_IN_WORDS.fullmatch(_label(written)) else written


class _Work(BaseModel):
    title: Text
    authors: Annotated[list[Text], Field(fail_fast=True), BeforeValidator(_authors)]
    year: int | None = Field(None, ge=0, le=9999)
    venue: Text | None = None
    doi: Text | None = None


class _Generation(BaseModel):
    sentence: str = Field(max_length=MAX_SENTENCE_CHARACTERS)
    references: list[_Work] = Field(fail_fast=True)
    intent: Annotated[Intent, BeforeValidator(_label)]
    confidence: Annotated[
        Annotated[float, Field(ge=0, le=1, strict=True)] | None, BeforeValidator(_confidence)
    ]


def read_generation(text: str, citation_count: int) -> Reading:
    found = _objects_with("sentence", without_reasoning(text))
    if not found or any(other != found[0] for other in found[1:]):
        return Reading(invalid_reason="ambiguous" if found else "no_json")
    try:
        answer = _Generation.model_validate(found[0])
    except ValidationError as error:
        return Reading(invalid_reason=_REASONS[str(error.errors()[0]["loc"][0])])
    if not any(map(str.isalpha, answer.sentence.replace(CITATION, ""))):
        return Reading(invalid_reason="no_sentence")
    if len(answer.references) != citation_count:
        return Reading(invalid_reason="wrong_count")
    titles = {normalise_title(work.title) for work in answer.references}
    if "" in titles:
        return Reading(invalid_reason="bad_reference")
    if len(titles) != citation_count:
        return Reading(invalid_reason="duplicate_reference")
    for work in answer.references:
        work.doi = normalise_doi(work.doi)
    return Reading(answer=answer.model_dump())


@lru_cache(maxsize=256)  # a judge gives the same few answers again and again
def read_judgment(text: str) -> Reading:
    """An object with an intent, or the label alone."""
    text = without_reasoning(text)
    labels = {_label(each["intent"]) for each in _objects_with("intent", text)}
    if len(labels) > 1:
        return Reading(invalid_reason="ambiguous")
    label = min(labels, default=_label(text))
    if label not in INTENTS:
        return Reading(invalid_reason="unknown_intent" if labels else "no_json")
    return Reading(answer={"intent": label})


def _objects_with(key: str, text: str) -> list[dict[str, Any]]:
    """The outermost JSON objects that have this key, whatever prose surrounds them.

    None if the text cannot be read to its end, since the rest might contradict them.
    """
    text, found, end, broken = with_latex_kept(text), [], 0, 0
    while opening := _OPENING.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, opening.start())
        except RecursionError:
            return []
        except ValueError:
            end, broken = opening.end(), broken + 1
            if broken > MAX_BROKEN_OBJECTS:
                return []
        else:
            if key in value:
                found.append(value)
    return found
