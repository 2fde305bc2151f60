import pytest

from citeaudit.ingest import fetching


@pytest.fixture(autouse=True, scope="module")
def _quick_openalex_without_a_key():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fetching, "RETRY_WAITS_S", (0,))
        patch.delenv("OPENALEX_API_KEY", raising=False)
        yield
