"""OpenAI's Chat Completions, which most other providers and local servers also speak."""

from typing import Any

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.wire import Reply, Request, Usage, ending, given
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
        stated_usd=_stated_usd(usage),
    )


def _stated_usd(usage: Any) -> float | None:
    """As OpenRouter and Perplexity state it. Proxies that do not know the cost state zero."""
    parts = [at(usage, "cost", "total_cost") or at(usage, "cost")]
    if at(usage, "is_byok"):  # on the user's own key, `cost` is only OpenRouter's fee
        parts.append(at(usage, "cost_details", "upstream_inference_cost") or None)
    if all(type(part) in (int, float) and part >= 0 for part in parts):
        return sum(parts) or None
    return None
