import pytest

from tests.standins.billing import KEY, Billing


@pytest.fixture
def billing(monkeypatch):
    for name, key in KEY.items():
        monkeypatch.setenv(name, key)
    with Billing() as provider:
        yield provider
