import pytest

from tests.standins.provider_batches import BatchProvider
from tests.standins.trial import echo


@pytest.fixture
def server(monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", "planted-key-0123456789")
    with BatchProvider(echo) as running:
        yield running
