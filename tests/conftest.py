import gc
import os

import pytest

# Tests run in parallel, and idle numerical threads would spin on the other workers' cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(200_000, 20, 50)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep together on one worker the tests that share a built study."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder == "report" else f"{folder}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
