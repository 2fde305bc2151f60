"""From a model and a prompt to a request, and from a stored body to a reply."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.keys import expanded_headers
from citeaudit.core.loose_json import parsed
from citeaudit.core.providers import (
    anthropic,
    function,
    gemini,
    openai_chat,
    openai_responses,
    rerank,
)
from citeaudit.core.providers.failures import failure
from citeaudit.core.providers.options import merged
from citeaudit.core.providers.presets import PRESETS
from citeaudit.core.providers.wire import Failure, Reply, Request
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings, ProviderSettings

_Reader = Callable[[Any], Reply | Failure | None]
_WIRES: dict[str, tuple[Callable[[ModelSettings, Prompt], Request], _Reader]] = {
    "openai-chat": (openai_chat.request, openai_chat.reply),
    "openai-responses": (openai_responses.request, openai_responses.reply),
    "xai-responses": (openai_responses.xai_request, openai_responses.reply),
    "perplexity": (openai_responses.perplexity_request, openai_responses.reply),
    "anthropic": (anthropic.request, anthropic.reply),
    "gemini": (gemini.request, gemini.reply),
    "rerank": (rerank.request, rerank.reply),
    "function": (function.request, function.reply),
}
_RENAMED_OPTIONS = {"openai-responses": openai_responses.renamed, "gemini": gemini.renamed}


def check_web_search(model: ModelSettings) -> str:
    """The protocol over which this model searches the web. Refuses a model that cannot."""
    if model.preset.search_protocol is None:
        able = ", ".join(name for name, preset in PRESETS.items() if preset.search_protocol)
        raise BadInputError(
            f"Model '{model.name}' cannot search the web: provider '{model.provider}' has no "
            f"search tool that citeaudit can use. These have one: {able}."
        )
    return model.preset.search_protocol


def build_request(model: ModelSettings, prompt: Prompt) -> Request:
    if prompt.may_search and model.web_search:
        prompt = replace(prompt, web_search=True, search_country="")
    protocol = check_web_search(model) if prompt.web_search else model.preset.protocol
    build, _ = _WIRES[protocol]
    request = build(model, prompt)
    options = {} if model.is_function else model.options
    if rename := _RENAMED_OPTIONS.get(request.protocol):
        options = rename(options)
    ours = merged(request.settings, model.preset.always_sent)
    return replace(request, settings=merged(ours, options), may_search=prompt.web_search)


def request_headers(model: ProviderSettings, key: str | None) -> dict[str, str]:
    protocol = model.preset.protocol
    headers = {"anthropic-version": anthropic.version(model)} if protocol == "anthropic" else {}
    if key and protocol == "gemini":
        headers["x-goog-api-key"] = key
    elif key:
        headers["authorization"] = f"Bearer {key}"
        if protocol == "anthropic":
            headers["x-api-key"] = key  # the older form, and the only one that some gateways read
    return headers | expanded_headers(model)


def decode(protocol: str, status: int | None, body: str) -> Reply | Failure:
    """Any body at all gives one or the other."""
    data, status = parsed(body), status or 200
    _, read = _WIRES[protocol]
    return (read(data) if status < 300 else None) or failure(status, body, data)
