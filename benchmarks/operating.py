"""Plays 500 random histories of an operator against a provider that keeps its own bill."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from tests.faults.operating import play


def measure(histories: int = 500) -> Iterator[Figure]:
    seen: Counter[str] = Counter()
    broken = 0
    for seed in range(histories):
        with tempfile.TemporaryDirectory() as folder:
            try:
                seen += play(Path(folder), seed)
            except AssertionError as error:
                print(error, flush=True)
                broken += 1
    yield Figure("Histories of 20 steps", histories, "")
    yield from (Figure(event.capitalize(), count, "") for event, count in sorted(seen.items()))
    yield Figure("Histories that broke a promise", broken, "", at_most=0)
