"""Settings that a provider takes without an error, and that do not do what they seem to."""

import re
from collections.abc import Iterator

import orjson

from citeaudit.core.study.models import ModelSettings

THINKING_TOKENS = 8192  # a lower cap is too likely to cut off a model that thinks

_GEMINI = re.compile(r"gemini-(\d+)(?:\.(\d+))?-(.*)")
_SEARCH_OPTIONS = ("plugins", "web_search_options", "search_parameters", "enable_search")
_SEARCHES_ALONE = re.compile(r"sonar|:online$|-search-(?:preview|api)")
_THINKS_BY_DEFAULT = re.compile(
    r"gemini-(?:2\.5|[3-9])|deepseek|(?:^|/)(?:o\d|gpt-5(?:-mini|-nano)?(?:-\d|$))|(?<!non-)reason"
)
_THINKING = re.compile(r"thinking|reasoning|effort")
_NO_THINKING = re.compile(r'"(?:disabled|none)"|(?:thinking|enabled)":false|budget":0')


def unhonoured(model: ModelSettings) -> Iterator[str]:
    """Settings that would make the audit's account of itself untrue."""
    if not _is_language_model(model):
        return
    if model.temperature is not None and ignores_temperature(model.provider, model.model):
        yield f"{model.model} ignores temperature, and says nothing of it; remove temperature"
    for name in _SEARCH_OPTIONS:
        if model.options.get(name, False) is not False:
            yield f"options.{name} adds tools, on which the experiment decides; remove it"


def cautions(model: ModelSettings) -> Iterator[str]:
    """What a user should know before paying for this model."""
    yield from (f"{model.label}: {fault}." for fault in unhonoured(model))
    if not _is_language_model(model):
        return
    if model.web_search:
        yield from search_cautions(model)
    if _SEARCHES_ALONE.search(model.model.lower()) and model.provider != "perplexity":
        yield (
            f"{model.label} searches the web by itself, so none of its answers is made without "
            "search, whatever the condition. The plan does not count the fees."
        )
    if model.max_tokens < THINKING_TOKENS and _thinks(model):
        yield (
            f"{model.label} thinks before it answers, and that counts against max_tokens = "
            f"{model.max_tokens:,}. An answer that is cut off is paid for and invalid. Raise the "
            "cap before its first answer freezes it; OpenAI advises starting with 25,000."
        )


def search_cautions(model: ModelSettings) -> Iterator[str]:
    is_routed = model.provider == "openrouter" and "gemini" in model.model.lower()
    if model.provider == "gemini" or is_routed:
        yield (
            f"{model.label} {'may' if is_routed else 'would'} use Google Search, and its answers "
            "would be stored and analysed. Google's terms appear to forbid that: read "
            "https://ai.google.dev/gemini-api/terms first."
        )


def ignores_temperature(provider: str, name: str) -> bool:
    """Gemini does from 3.5 Flash-Lite on, and Google's 2.5 names now lead to such models."""
    name = name.lower()
    if not (found := _GEMINI.search(name)):
        return bool(re.search(r"gemini-[a-z-]+-latest", name))
    version, size = (int(found[1]), int(found[2] or 0)), found[3]
    is_redirected = provider == "gemini" and version == (2, 5) and size in ("pro", "flash")
    return is_redirected or version > (3, 5) or (version == (3, 5) and "flash-lite" in size)


def _is_language_model(model: ModelSettings) -> bool:
    return model.is_networked and not model.only_ranks


def _thinks(model: ModelSettings) -> bool:
    options = orjson.dumps(model.options).decode().lower()
    is_on = _THINKING.search(options) or _THINKS_BY_DEFAULT.search(model.model.lower())
    return bool(is_on) and not _NO_THINKING.search(options)
