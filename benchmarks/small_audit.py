"""A whole audit of 30 pools and two models on loopback, then runs that have nothing to do."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.loopback import provider
from benchmarks.side_by_side import beside_released, median_of
from benchmarks.studies import loopback_study
from benchmarks.versions import Timing, Version
from tests.harness import write_study
from tests.standins.provider import first_ten


def measure() -> Iterator[Figure]:
    with provider(delay_s=0, answer=first_ten) as url, tempfile.TemporaryDirectory() as scratch:
        study = loopback_study(url, pools=30, names="ab")

        def whole(version: Version) -> Timing:
            """The first study fills the user's cache folder, as any earlier study would have."""
            version.timed("run", write_study(Path(scratch, f"first-{version.name}"), study))
            return version.timed("run", write_study(Path(scratch, version.name), study))

        def idle(version: Version, *command: str) -> Timing:
            return version.timed(*command, Path(scratch, version.name))

        yield from beside_released("a whole audit", whole, at_most=0.6)
        yield from beside_released("idle run", lambda each: idle(each, "run"), at_most=0.15)
        yield from beside_released(
            "idle serve --once",
            lambda each: median_of(3, lambda: idle(each, "serve", "--once")),
            at_most=0.15,
        )
