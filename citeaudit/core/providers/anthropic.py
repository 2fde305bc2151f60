"""Anthropic's Messages API."""

from typing import Any

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.sources import sources
from citeaudit.core.providers.wire import MAX_SEARCHES, Reply, Request, Usage, ending, given, total
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings, ProviderSettings

_ENDINGS = {
    "end_turn": "finished",
    "stop_sequence": "finished",
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "paused",  # its search loop ran long; a higher token cap would not help
    "refusal": "refused",
}
# The API rejects a schema that has these. The answer's reader still checks them.
_BOUNDS = ("maxItems", "minItems", "maxLength", "minLength", "maximum", "minimum", "uniqueItems")


def version(model: ProviderSettings) -> str:
    """The current API version, unless the study has sampling settings, which that one rejects."""
    samples = model.temperature is not None or {"top_p", "top_k"} & set(model.options)
    return "2023-06-01" if samples else "2026-10-21"


def request(model: ModelSettings, prompt: Prompt) -> Request:
    settings = given(model=model.model, max_tokens=model.max_tokens, temperature=model.temperature)
    if model.structured:
        schema = _without_bounds(prompt.schema)
        settings["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    if prompt.web_search:
        search = {"type": "web_search_20250305", "name": "web_search", "max_uses": MAX_SEARCHES}
        if prompt.search_country:
            search["user_location"] = {"type": "approximate", "country": prompt.search_country}
        settings["tools"] = [search]
    messages = [{"role": "user", "content": prompt.text}]
    content = given(system=model.system or None, messages=messages)
    return Request("anthropic", "/messages", settings, content)


def reply(data: Any) -> Reply | None:
    blocks = at(data, "content")
    if not isinstance(blocks, list):
        return None
    # Citations split a sentence into text blocks; any other block ends a paragraph.
    texts = (text_at(b, "text") or "" if at(b, "type") == "text" else "\n" for b in blocks)
    usage = at(data, "usage")
    cached = count_at(usage, "cache_read_input_tokens")
    cache_written = count_at(usage, "cache_creation_input_tokens")
    return Reply(
        "".join(texts).strip("\n"),
        ending(text_at(data, "stop_reason"), _ENDINGS),
        text_at(data, "model"),
        Usage(
            input_tokens=total(count_at(usage, "input_tokens"), cached, cache_written),
            output_tokens=count_at(usage, "output_tokens"),
            cached_tokens=cached,
            cache_write_tokens=cache_written,
            reasoning_tokens=count_at(usage, "output_tokens_details", "thinking_tokens"),
            web_searches=count_at(usage, "server_tool_use", "web_search_requests") or 0,
        ),
        sources(
            (page for block in blocks for page in list_at(block, "citations")),
            (page for block in blocks for page in list_at(block, "content")),
        ),
    )


def _without_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    """Move bounds into the description, where the model can still read them."""
    kept = {key: value for key, value in schema.items() if key not in _BOUNDS}
    if bounds := ", ".join(f"{key}: {schema[key]}" for key in _BOUNDS if key in schema):
        kept["description"] = f"{schema.get('description', '')}\n\n{{{bounds}}}".lstrip()
    if "items" in kept:
        kept["items"] = _without_bounds(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [_without_bounds(option) for option in kept["anyOf"]]
    for key in ("properties", "$defs"):
        if key in kept:
            kept[key] = {name: _without_bounds(inner) for name, inner in kept[key].items()}
    return kept
