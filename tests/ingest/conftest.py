import pytest

from citeaudit.ingest import fetching


@pytest.fixture(autouse=True)
def _quick_openalex_without_a_key(monkeypatch):
    monkeypatch.setattr(fetching, "RETRY_WAITS_S", (0, 0, 0))
    monkeypatch.delenv("OPENALEX_API_KEY", raising=False)
