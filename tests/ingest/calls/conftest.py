import pytest

from tests.standins.provider import Provider
from tests.standins.trial import echo


@pytest.fixture
def server():
    with Provider(echo) as running:
        yield running


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC", "GEMINI", "XAI", "DEEPSEEK", "DASHSCOPE", "OPENROUTER"):
        monkeypatch.setenv(f"{provider}_API_KEY", f"planted-{provider.lower()}-0123456789")
