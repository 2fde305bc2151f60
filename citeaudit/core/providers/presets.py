"""The providers that a study can name."""

from dataclasses import dataclass, field
from typing import Any

_OF_WRITERS = ("temperature", "max_tokens", "structured")
_OF_SERVERS = ("base_url", "api_key_env", "headers", "price", "tokens_per_minute")
_OF_CALLERS = ("requests_per_minute", "timeout_s", "max_retries", "retry_delay_s")


@dataclass(frozen=True)
class Preset:
    protocol: str
    base_url: str | None = None
    key_variables: tuple[str, ...] = ()  # the first that is set is used; none means keyless
    other_domains: tuple[str, ...] = ()  # the provider's own, beside that of `base_url`
    developer_country: str | None = None
    price_list: str | None = None  # the provider's id in genai-prices
    search_protocol: str | None = None  # the protocol for prompts that need web search
    search_fee: float = 0  # dollars per thousand searches, where the price list has none
    takes_country: bool = False  # for its search
    token_cap_field: str = "max_tokens"  # Chat Completions servers differ
    takes_schema: bool = True
    has_batches: bool = False
    max_temperature: float = 2
    always_sent: dict[str, Any] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)  # where they differ from a model's
    unused: tuple[str, ...] = ()  # settings that mean nothing to it

    @property
    def searches_by_default(self) -> bool:
        return "web_search" in self.defaults


_OFFLINE = Preset("offline", unused=(*_OF_SERVERS, *_OF_WRITERS, *_OF_CALLERS))


PRESETS = {
    "openai": Preset(
        "openai-chat",
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        developer_country="US",
        price_list="openai",
        search_protocol="openai-responses",
        takes_country=True,
        has_batches=True,
        token_cap_field="max_completion_tokens",
    ),
    "anthropic": Preset(
        "anthropic",
        "https://api.anthropic.com/v1",
        ("ANTHROPIC_API_KEY",),
        developer_country="US",
        price_list="anthropic",
        search_protocol="anthropic",
        takes_country=True,
        has_batches=True,
        max_temperature=1,
    ),
    "gemini": Preset(
        "gemini",
        "https://generativelanguage.googleapis.com/v1beta",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        developer_country="US",
        price_list="google",
        search_protocol="gemini",
        has_batches=True,
    ),
    "xai": Preset(
        "openai-chat",
        "https://api.x.ai/v1",
        ("XAI_API_KEY",),
        developer_country="US",
        price_list="x-ai",
        search_protocol="xai-responses",
        search_fee=5,
        token_cap_field="max_completion_tokens",
    ),
    "deepseek": Preset(
        "openai-chat",
        "https://api.deepseek.com",
        ("DEEPSEEK_API_KEY",),
        developer_country="CN",
        price_list="deepseek",
        takes_schema=False,
    ),
    "dashscope": Preset(
        "openai-chat",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        ("DASHSCOPE_API_KEY",),
        other_domains=("maas.aliyuncs.com", "dashscope.aliyuncs.com"),
        developer_country="CN",
    ),
    "openrouter": Preset(
        "openai-chat",
        "https://openrouter.ai/api/v1",
        ("OPENROUTER_API_KEY",),
        price_list="openrouter",
        search_protocol="openai-chat",
        search_fee=14,  # it varies with the engine, and each reply states the true cost
        # Otherwise it drops the settings that the chosen host lacks.
        always_sent={"provider": {"require_parameters": True}},
    ),
    "perplexity": Preset(
        "perplexity",
        "https://api.perplexity.ai/v1",
        ("PERPLEXITY_API_KEY",),
        developer_country="US",
        price_list="perplexity",
        search_protocol="perplexity",
        search_fee=2.5,
        takes_country=True,
        defaults={"web_search": True},
    ),
    "ollama": Preset("openai-chat", "http://localhost:11434/v1"),
    "openai-compatible": Preset("openai-chat"),
    "rerank": Preset("rerank", unused=_OF_WRITERS),
    "python": Preset(
        "function",
        defaults={"concurrency": 1, "max_retries": 0},
        unused=(*_OF_SERVERS, *_OF_WRITERS),
    ),
    "local": _OFFLINE,
    "simulated": _OFFLINE,
    "imported": _OFFLINE,  # answered elsewhere, and taken in by `citeaudit import`
}
