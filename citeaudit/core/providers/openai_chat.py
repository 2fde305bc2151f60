"""OpenAI's Chat Completions, which most other providers and local servers also speak."""

from typing import Any

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.charges import stated_usd
from citeaudit.core.providers.sources import pointed_to, sources
from citeaudit.core.providers.wire import MAX_SEARCHES, Reply, Request, Source, Usage, ending, given
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

# Gateways pass on other providers' words, and local servers have their own.
_FINISHED = "stop stop_sequence end_turn eos eos_token complete completed"
_ENDINGS = {
    **dict.fromkeys(_FINISHED.split(), "finished"),
    "max_tokens": "truncated",
    "length": "truncated",
    "model_length": "truncated",
    "content_filter": "refused",
}
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


def request(model: ModelSettings, prompt: Prompt) -> Request:
    settings = given(model=model.model, temperature=model.temperature)
    settings[model.preset.token_cap_field] = model.max_tokens
    if model.structured:
        settings["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": prompt.schema},
        }
    system = [{"role": "system", "content": model.system}] if model.system else []
    if prompt.web_search:  # no other provider searches over this protocol
        search = {"type": "openrouter:web_search", "parameters": {"max_uses": MAX_SEARCHES}}
        settings["tools"] = [search]
    content = {"messages": [*system, {"role": "user", "content": prompt.text}]}
    return Request("openai-chat", "/chat/completions", settings, content)


def reply(data: Any) -> Reply | None:
    message = at(data, "choices", 0, "message")
    finish = text_at(data, "choices", 0, "finish_reason")
    if not isinstance(message, dict) or finish in _BROKEN_OFF:
        return None
    parts = (text_at(part, "text") or "" for part in list_at(message, "content"))
    text = text_at(message, "content") or "".join(parts)
    refusal = text_at(message, "refusal")
    return Reply(
        text or refusal or "",
        "refused" if refusal else ending(finish, _ENDINGS),
        text_at(data, "model"),
        _usage(at(data, "usage")),
        _sources(data, message, text),
    )


def _sources(data: Any, message: Any, text: str) -> tuple[Source, ...]:
    """OpenRouter calls every result a citation, also one that has no place in the text."""
    notes = [at(note, text_at(note, "type") or "") for note in list_at(message, "annotations")]
    numbered = list_at(data, "citations") or notes
    if not numbered:
        return ()
    placed = [note for note in notes if count_at(note, "end_index")]
    cited = placed or pointed_to(text, enumerate(numbered, start=1))
    return sources(
        (page for page in cited if not at(page, "uncited")),
        [*numbered, *notes, *list_at(data, "search_results")],
    )


def _usage(usage: Any) -> Usage:
    read, written = count_at(usage, "prompt_tokens"), count_at(usage, "completion_tokens")
    if read is not None and written is not None:
        # xAI leaves reasoning out of `completion_tokens`, but not out of the total.
        written = max(written, (count_at(usage, "total_tokens") or 0) - read)
    cached = count_at(usage, "prompt_tokens_details", "cached_tokens")
    return Usage(
        input_tokens=read,
        output_tokens=written,
        cached_tokens=count_at(usage, "prompt_cache_hit_tokens") or cached,
        cache_write_tokens=count_at(usage, "prompt_tokens_details", "cache_write_tokens"),
        reasoning_tokens=count_at(usage, "completion_tokens_details", "reasoning_tokens"),
        web_searches=count_at(usage, "server_tool_use_details", "web_search_requests")
        or count_at(usage, "num_search_queries")
        or 0,
        stated_usd=stated_usd(usage),
    )
