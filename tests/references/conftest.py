from tests.ingest.conftest import _quick_openalex_without_a_key  # noqa: F401
