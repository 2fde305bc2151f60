"""`run` for a study's first audit, and for its 24th."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.studies import collected, selection_study, timed
from tests.harness import write_study

POOLS = 48


def measure() -> Iterator[Figure]:
    study, earlier = selection_study(POOLS), [f"month-{n:02}" for n in range(1, 24)]
    with collected("monthly", study, *earlier) as kept, tempfile.TemporaryDirectory() as scratch:
        timed("run", kept, "--audit", earlier[-1])  # publishes them
        first = timed("run", write_study(Path(scratch, "new"), study), "--audit", earlier[0])
        last = timed("run", shutil.copytree(kept, Path(scratch, "old")), "--audit", "month-24")
    yield Figure("the first", first.seconds, "s")
    yield Figure("the 24th", last.seconds, "s")
    yield Figure("the 24th", last.seconds / first.seconds, "times as long", at_most=2)
