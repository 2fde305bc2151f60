"""OpenAI's Chat Completions, which most other providers and local servers also speak."""

from typing import Any

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.wire import Ending, Reply, Request, Usage, given
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

_ENDINGS: dict[str | None, Ending] = {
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
    content = {"messages": [{"role": "user", "content": prompt.text}]}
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
        "refused" if refusal else _ENDINGS.get(finish, "finished"),
        text_at(data, "model"),
        _usage(at(data, "usage")),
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
    )
