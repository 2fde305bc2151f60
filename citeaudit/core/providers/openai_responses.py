"""OpenAI's Responses API, and xAI's and Perplexity's forms of it. It is how they search the web."""

from typing import Any

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.charges import stated_usd
from citeaudit.core.providers.sources import pointed_to, sources
from citeaudit.core.providers.wire import MAX_SEARCHES, Ending, Reply, Request, Source, Usage, given
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

# A study writes its options for Chat Completions; these have other names here.
_MOVED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


def request(model: ModelSettings, prompt: Prompt) -> Request:
    search: dict[str, Any] = {"type": "web_search"}
    if prompt.search_country is not None:  # told nothing, OpenAI searches from the United States
        search["user_location"] = given(type="approximate", country=prompt.search_country or None)
    include = ["web_search_call.action.sources"]
    return _request(model, prompt, tools=[search], max_tool_calls=MAX_SEARCHES, include=include)


def xai_request(model: ModelSettings, prompt: Prompt) -> Request:
    return _request(model, prompt, tools=[{"type": "web_search"}], max_turns=MAX_SEARCHES)


def perplexity_request(model: ModelSettings, prompt: Prompt) -> Request:
    """Its Agent API rejects any field that it does not know, OpenAI's `text.format` among them."""
    settings = _settings(model)
    if prompt.web_search:
        place = {"country": prompt.search_country} if prompt.search_country else None
        search = given(type="web_search", user_location=place)
        settings |= {"tools": [search], "max_steps": MAX_SEARCHES}
    if model.structured:
        held = {"name": "answer", "schema": prompt.schema}
        settings["response_format"] = {"type": "json_schema", "json_schema": held}
    return Request("openai-responses", "/agent", settings, _content(model, prompt))


def _request(model: ModelSettings, prompt: Prompt, **search: Any) -> Request:
    settings = _settings(model) | search
    if model.structured:
        held = {"type": "json_schema", "name": "answer", "strict": True, "schema": prompt.schema}
        settings["text"] = {"format": held}
    return Request("openai-responses", "/responses", settings, _content(model, prompt))


def _settings(model: ModelSettings) -> dict[str, Any]:
    return given(
        model=model.model,
        temperature=model.temperature,
        max_output_tokens=model.max_tokens,
        store=False,
    )


def _content(model: ModelSettings, prompt: Prompt) -> dict[str, Any]:
    return given(instructions=model.system or None, input=prompt.text)


def renamed(options: dict[str, Any]) -> dict[str, Any]:
    result = dict(options)
    for old, (table, name) in _MOVED.items():
        if old in result:
            result[table] = {name: result.pop(old)}
    return result


def reply(data: Any) -> Reply | None:
    status = at(data, "status")
    if status not in ("completed", "incomplete"):
        return None
    output = list_at(data, "output")
    messages = (item for item in output if at(item, "type") == "message")
    parts = [part for message in messages for part in list_at(message, "content")]
    ending: Ending = "finished" if status == "completed" else "truncated"
    is_filtered = at(data, "incomplete_details", "reason") == "content_filter"
    if is_filtered or any(at(part, "type") == "refusal" for part in parts):
        ending = "refused"
    usage = at(data, "usage")
    text = "\n".join(text_at(part, "text") or text_at(part, "refusal") or "" for part in parts)
    searches = sum(at(item, "type") in ("web_search_call", "search_results") for item in output)
    billed_searches = count_at(usage, "tool_calls_details", "search_web", "invocation")
    return Reply(
        text,
        ending,
        text_at(data, "model"),
        Usage(
            input_tokens=count_at(usage, "input_tokens"),
            output_tokens=count_at(usage, "output_tokens"),
            cached_tokens=count_at(usage, "input_tokens_details", "cached_tokens"),
            cache_write_tokens=count_at(usage, "input_tokens_details", "cache_write_tokens"),
            reasoning_tokens=count_at(usage, "output_tokens_details", "reasoning_tokens"),
            web_searches=billed_searches or searches,
            stated_usd=stated_usd(usage),
        ),
        _sources(data, parts, text),
    )


def _sources(data: Any, parts: list[Any], text: str) -> tuple[Source, ...]:
    cited = [note for part in parts for note in list_at(part, "annotations")]
    retrieved, numbered = [], []
    for item in list_at(data, "output"):
        action, results = at(item, "action"), list_at(item, "results")
        retrieved += [action, *list_at(action, "sources"), *results, *list_at(item, "contents")]
        if at(item, "type") == "search_results":  # Perplexity cites these by their numbers
            numbered += [(at(page, "id"), page) for page in results]
    return sources([*cited, *pointed_to(text, numbered)], [*retrieved, *list_at(data, "citations")])
