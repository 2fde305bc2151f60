import pytest

from citeaudit.core.providers.presets import PRESETS
from tests.standins.provider import Provider
from tests.standins.trial import echo


@pytest.fixture
def server():
    with Provider(echo) as running:
        yield running


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for provider in [name.upper() for name, preset in PRESETS.items() if preset.key_variables]:
        monkeypatch.setenv(f"{provider}_API_KEY", f"planted-{provider.lower()}-0123456789")
