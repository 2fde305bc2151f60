"""The demo, and the commands that should answer at once."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.studies import timed


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "demo")
        demo = timed("demo", folder)
        yield Figure("demo", demo.seconds, "s")
        yield Figure("demo", demo.gigabytes, "GB")
        for command in (["--help"], ["status", folder], ["sql", folder, "from dim_models"]):
            seconds = statistics.median(timed(*command).seconds for _ in range(5))
            yield Figure(str(command[0]), seconds, "s")
