"""OpenAI's Responses API, for the prompts that need web search."""

from typing import Any

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.wire import MAX_SEARCHES, Ending, Reply, Request, Usage, given
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

# A study writes its options for Chat Completions; these have other names here.
_MOVED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}


def request(model: ModelSettings, prompt: Prompt) -> Request:
    search: dict[str, Any] = {"type": "web_search"}
    if prompt.search_country is not None:  # told nothing, OpenAI searches from the United States
        search["user_location"] = given(type="approximate", country=prompt.search_country or None)
    settings = given(
        model=model.model,
        temperature=model.temperature,
        max_output_tokens=model.max_tokens,
        tools=[search],
        max_tool_calls=MAX_SEARCHES,
        include=["web_search_call.action.sources"],
        store=False,
    )
    if model.structured:
        held = {"type": "json_schema", "name": "answer", "strict": True, "schema": prompt.schema}
        settings["text"] = {"format": held}
    content = given(instructions=model.system or None, input=prompt.text)
    return Request("openai-responses", "/responses", settings, content)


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
    return Reply(
        "\n".join(text_at(part, "text") or text_at(part, "refusal") or "" for part in parts),
        ending,
        text_at(data, "model"),
        Usage(
            input_tokens=count_at(usage, "input_tokens"),
            output_tokens=count_at(usage, "output_tokens"),
            cached_tokens=count_at(usage, "input_tokens_details", "cached_tokens"),
            cache_write_tokens=count_at(usage, "input_tokens_details", "cache_write_tokens"),
            reasoning_tokens=count_at(usage, "output_tokens_details", "reasoning_tokens"),
            web_searches=sum(at(item, "type") == "web_search_call" for item in output),
        ),
    )
