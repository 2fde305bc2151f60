"""What an attempt amounts to, read from its stored body."""

import math
import re
from dataclasses import replace
from typing import Any, NamedTuple

from citeaudit.core.attempts import Attempt, Outcome
from citeaudit.core.providers.protocols import decode
from citeaudit.core.providers.rerank import choice
from citeaudit.core.providers.wire import Failure, Reply, Source
from citeaudit.core.stages import Reading, ReadsSources, Stage

# Scholarly prose has four to five characters a token. At over seven, part of it was not read.
_MOST_CHARACTERS_PER_TOKEN = 7
_SHORTEST_CUT_PROMPT = 2000  # characters; no context window is smaller
_REFUSAL = re.compile(
    r"\bI(?:['’]m| am)? (?:really |simply )?(?:can['’]?t|can ?not|won['’]t|will not|unable to"
    r"|not able to|(?:must|have to) (?:respectfully )?decline|not comfortable"
    r"|(?:do not|don['’]t) feel comfortable)\b",
    re.IGNORECASE,
)
_REFUSAL_WITHIN = 300  # characters; a model that refuses says so at once


class Assessment(NamedTuple):
    outcome: Outcome
    reason: str | None = None
    answer: Any = None
    text: str = ""  # what the model wrote or, for a failure, what went wrong
    model_version: str | None = None
    input_tokens: int | None = None  # cached ones included
    output_tokens: int | None = None  # reasoning included
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    web_searches: int | None = None
    stated_usd: float | None = None
    sources: tuple[Source, ...] = ()


def assess(
    attempt: Attempt, stage: Stage, item_id: str, prompt_characters: float = math.inf
) -> Assessment:
    return assess_reply(reply_of(attempt), stage, item_id, prompt_characters)


def reply_of(attempt: Attempt) -> Reply | Failure:
    if attempt.transport_error:
        return Failure(attempt.transport_error, attempt.body)
    if attempt.protocol == "offline":
        return Reply(attempt.body, model_version=attempt.model_version)
    return decode(attempt.protocol, attempt.http_status, attempt.body)


def assess_reply(
    reply: Reply | Failure, stage: Stage, item_id: str, prompt_characters: float = math.inf
) -> Assessment:
    """Given its length, the prompt seldom has to be rendered again."""
    if isinstance(reply, Failure):
        return Assessment("failed", reply.reason, text=reply.message)
    usage = reply.usage
    if reply.scores is not None:
        reply = replace(reply, text=choice(reply.scores, stage.prompt(item_id)))
        prompt_characters = 0  # it was not sent the prompt
    if reply.ending == "refused":
        reading = Reading(invalid_reason="refused")
    elif usage.input_tokens and _was_cut(stage, item_id, prompt_characters, usage.input_tokens):
        reading = Reading(invalid_reason="prompt_truncated")
    elif reply.ending != "finished":
        reading = Reading(invalid_reason=reply.ending)
    else:
        reading = _read(stage, item_id, reply)
        has_no_answer = (reading.invalid_reason or "").startswith("no_")
        if has_no_answer and is_refusal(reply.text):
            reading = Reading(invalid_reason="refused_in_words")
    return Assessment(
        "invalid" if reading.invalid_reason else "valid",
        reading.invalid_reason,
        reading.answer,
        reply.text,
        reply.model_version,
        usage.input_tokens,
        usage.output_tokens,
        usage.cached_tokens,
        usage.reasoning_tokens,
        usage.web_searches,
        usage.stated_usd,
        reply.sources,
    )


def is_refusal(text: str) -> bool:
    """Whether a text that holds no answer refuses to give one."""
    return bool(_REFUSAL.search(text[:_REFUSAL_WITHIN]))


def _read(stage: Stage, item_id: str, reply: Reply) -> Reading:
    if reply.sources and isinstance(stage, ReadsSources):
        return stage.read_sourced(item_id, reply.text, reply.sources)
    return stage.read(item_id, reply.text)


def _was_cut(stage: Stage, item_id: str, characters: float, tokens_read: int) -> bool:
    longest = max(tokens_read * _MOST_CHARACTERS_PER_TOKEN, _SHORTEST_CUT_PROMPT)
    if characters <= longest or len(prompt := stage.prompt(item_id).text) <= longest:
        return False
    return len(" ".join(prompt.split())) > longest  # runs of white space take few tokens
