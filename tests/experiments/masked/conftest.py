import pytest

from citeaudit.ingest import fetching
from citeaudit.ingest.openalex import connection


@pytest.fixture(autouse=True, scope="module")
def _quick_openalex_without_a_key():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fetching, "RETRY_WAITS_S", (0,))
        patch.delenv(connection.KEY_VARIABLE, raising=False)
        yield
