"""Real public data for tests. It is not part of the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("CITEAUDIT_TEST_DATA", ROOT.parent / "shared" / "data"))


def real_data(relative):
    """The path of a real data file; skips the test where it is absent."""
    path = DATA / relative
    if not path.exists():
        pytest.skip(f"real data is absent ({relative}); set CITEAUDIT_TEST_DATA")
    return path
