from datetime import date

import pytest
from pydantic import ValidationError

from citeaudit.core.providers.presets import PRESETS
from citeaudit.core.study.models import ModelSettings

SECRET = "sk-0123456789abcdefSECRET"


def model(**settings):
    return ModelSettings(**{"name": "m", "provider": "openai", "model": "m-1"} | settings)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"provider": "antropic"}, "did you mean 'anthropic'"),
        ({"model": ""}, "model is missing"),
        ({"provider": "xai", "batch": True}, "only for openai, anthropic, gemini"),
        ({"provider": "openai-compatible"}, "needs a base_url"),
        ({"base_url": "localhost:8000"}, "address such as"),
        ({"base_url": "http://localhost:port/v1"}, "must be an address"),
        ({"base_url": "https://{WorkspaceId}.example/v1"}, "address such as"),
        ({"base_url": "http://localhost/v1/chat/completions"}, "end before /chat/completions"),
        ({"base_url": f"https://me:{SECRET}@example.org/v1"}, "no user name"),
        ({"base_url": f"https://example.org/v1?key={SECRET}"}, "no user name"),
        ({"api_key_env": SECRET}, "not the key itself"),
        ({"options": {"api_key": SECRET}}, "options.api_key looks like a key"),
        ({"options": {"metadata": [{"note": SECRET}]}}, "looks like a key"),
        ({"options": {"extra_headers": {"x": "y"}}}, "looks like a key"),
        ({"options": {"max_completion_tokens": 9}}, "set `max_tokens`"),
        ({"options": {"generationConfig": {"maxOutputTokens": 9}}}, "set `max_tokens`"),
        ({"options": {"output_config": {"format": {}}}}, "set `structured`"),
        ({"options": {"generationConfig": 1}}, "must be a table"),
        ({"options": {"stream": True}}, "options.stream is not allowed"),
        ({"options": {"since": date(2026, 1, 1)}}, "JSON values"),
        ({"provider": "deepseek", "structured": True}, "schema"),
        ({"provider": "deepseek", "temperature": 0}, "ignores temperature"),
        ({"provider": "anthropic", "temperature": 1.5}, "at most 1"),
        ({"provider": "ollama", "options": {"num_ctx": 16384}}, "OLLAMA_CONTEXT_LENGTH"),
        ({"provider": "simulated", "base_url": "http://localhost"}, "base_url means nothing"),
        ({"provider": "local", "structured": True}, "structured means nothing"),
    ],
)
def test_what_cannot_be_honoured_is_refused_without_showing_a_key(settings, named):
    with pytest.raises(ValidationError, match=named) as raised:
        model(**settings)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"provider": "deepseek", "temperature": 0, "options": {"thinking": {"type": "disabled"}}},
        {"provider": "anthropic", "options": {"thinking": {"budget_tokens": 1024}}},
        {"provider": "openrouter", "options": {"reasoning": {"max_tokens": 500}}},
        {"options": {"prompt_cache_key": "audit", "seed": 1}},
        {"provider": "simulated", "model": "", "options": {"temperature": 3}},
    ],
)
def test_real_options_are_taken(settings):
    assert model(**settings).options == settings["options"]


@pytest.mark.parametrize("provider", PRESETS)
def test_recorded_settings_read_back_the_same(provider):
    url = "http://[::1]:8000/v1/" if provider in ("openai-compatible", "rerank") else None
    written = model(provider=f" {provider.title()}", base_url=url, model="tool.py:f")
    assert written.provider == provider
    assert ModelSettings.model_validate_json(written.model_dump_json()) == written


def test_the_developers_country_defaults_to_the_providers():
    assert model(provider="deepseek").developer_country == "CN"
    assert model(provider="openrouter").developer_country is None
    assert model(developer_country="FR").developer_country == "FR"


def test_only_settings_that_shape_answers_freeze():
    frozen = model().answer_settings()
    free = model(concurrency=2, price={"input": 1, "output": 2}, api_key_env="K", timeout_s=5)
    assert free.answer_settings() == frozen
    for change in ({"model": "m-2"}, {"temperature": 0}, {"max_tokens": 9}, {"structured": True}):
        assert model(**change).answer_settings() != frozen
