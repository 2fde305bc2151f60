"""The providers that a study can name."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Preset:
    protocol: str
    base_url: str | None = None
    key_variables: tuple[str, ...] = ()  # the first that is set is used; none means keyless
    other_domains: tuple[str, ...] = ()  # the provider's own, beside that of `base_url`
    developer_country: str | None = None
    price_list: str | None = None  # the provider's id in genai-prices
    search_protocol: str | None = None  # the protocol for prompts that need web search
    token_cap_field: str = "max_tokens"  # Chat Completions servers differ
    takes_schema: bool = True
    has_batches: bool = False
    max_temperature: float = 2
    always_sent: dict[str, Any] = field(default_factory=dict)


PRESETS = {
    "openai": Preset(
        "openai-chat",
        "https://api.openai.com/v1",
        ("OPENAI_API_KEY",),
        developer_country="US",
        price_list="openai",
        search_protocol="openai-responses",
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
        # Otherwise it drops the settings that the chosen host lacks.
        always_sent={"provider": {"require_parameters": True}},
    ),
    "ollama": Preset("openai-chat", "http://localhost:11434/v1"),
    "openai-compatible": Preset("openai-chat"),
    "local": Preset("offline"),
    "simulated": Preset("offline"),
    "imported": Preset("offline"),  # answered elsewhere, and taken in by `citeaudit import`
}
