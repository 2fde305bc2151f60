import os

import pytest

from citeaudit.core.cores import collect_garbage_seldom

# Tests run in parallel, and idle numerical threads would spin on the other workers' cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
collect_garbage_seldom()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep together on one worker the tests that share a built study."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder == "report" else f"{folder}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
