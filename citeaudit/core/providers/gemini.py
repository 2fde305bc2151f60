"""Gemini's generateContent."""

from typing import Any
from urllib.parse import quote

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.sources import sources
from citeaudit.core.providers.wire import (
    Failure,
    Reply,
    Request,
    Source,
    Usage,
    ending,
    given,
    total,
)
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

_FILTERS = "safety recitation language blocklist prohibited_content spii escalation"
_ENDINGS = {
    "stop": "finished",
    "max_tokens": "truncated",
    "continuation": "truncated",
    **dict.fromkeys(_FILTERS.split(), "refused"),
}


def request(model: ModelSettings, prompt: Prompt) -> Request:
    config = given(maxOutputTokens=model.max_tokens, temperature=model.temperature)
    if model.structured:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": prompt.schema}
    tools: list[Any] | None = [{"googleSearch": {}}] if prompt.web_search else None
    path = f"/models/{quote(model.model.removeprefix('models/'), safe='')}:generateContent"
    content = given(
        systemInstruction={"parts": [{"text": model.system}]} if model.system else None,
        contents=[{"role": "user", "parts": [{"text": prompt.text}]}],
    )
    return Request("gemini", path, given(generationConfig=config, tools=tools), content)


def renamed(options: dict[str, Any]) -> dict[str, Any]:
    """The API takes either spelling, but not both in one request."""
    return {"generationConfig" if k == "generation_config" else k: v for k, v in options.items()}


def reply(data: Any) -> Reply | Failure | None:
    candidate = at(data, "candidates", 0)
    finish = text_at(candidate, "finishReason")
    if finish == "PUP_LIMITED_DISABLED":
        return Failure("account_restricted", f"finishReason {finish}")
    is_blocked = bool(at(data, "promptFeedback", "blockReason"))
    if not isinstance(candidate, dict) and not is_blocked:
        return None
    parts = (part for part in list_at(candidate, "content", "parts") if not at(part, "thought"))
    usage = at(data, "usageMetadata")
    read, thoughts = count_at(usage, "promptTokenCount"), count_at(usage, "thoughtsTokenCount")
    # Counts of zero are left out of the reply.
    written = total(count_at(usage, "candidatesTokenCount"), thoughts, None if read is None else 0)
    return Reply(
        "".join(text_at(part, "text") or "" for part in parts),
        "refused" if is_blocked else ending(finish, _ENDINGS),
        text_at(data, "modelVersion"),
        Usage(
            input_tokens=read,
            output_tokens=written,
            cached_tokens=count_at(usage, "cachedContentTokenCount"),
            reasoning_tokens=thoughts,
            web_searches=len(list_at(candidate, "groundingMetadata", "webSearchQueries")),
        ),
        _sources(at(candidate, "groundingMetadata")),
    )


def _sources(grounding: Any) -> tuple[Source, ...]:
    """Their addresses are Google's redirects, which we never follow."""
    pages = [at(chunk, "web") for chunk in list_at(grounding, "groundingChunks")]
    supports = list_at(grounding, "groundingSupports")
    places = (place for each in supports for place in list_at(each, "groundingChunkIndices"))
    return sources((at(pages, place) for place in places), pages)
