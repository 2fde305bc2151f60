"""A whole audit of 30 pools and two models on loopback, then runs that have nothing to do."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.loopback import provider
from benchmarks.side_by_side import beside_released
from benchmarks.studies import loopback_study
from benchmarks.versions import TODAY, Timing, Version, released
from tests.harness import write_study
from tests.standins.provider import first_ten


def measure() -> Iterator[Figure]:
    with provider(delay_s=0, answer=first_ten) as url, tempfile.TemporaryDirectory() as scratch:
        study = loopback_study(url, pools=30, names="ab")
        for each in (released(), TODAY):  # this also fills the user's cache folder
            each.timed("run", write_study(Path(scratch, each.name), study))

        def whole(version: Version) -> Timing:
            return version.timed("run", write_study(Path(tempfile.mkdtemp(dir=scratch)), study))

        def idle(version: Version, *command: str) -> Timing:
            return version.timed(*command, Path(scratch, version.name))

        yield from beside_released("a whole audit", whole, at_most=0.6, rounds=3)
        yield from beside_released("idle run", lambda each: idle(each, "run"), at_most=0.15)
        yield from beside_released(
            "idle serve --once", lambda each: idle(each, "serve", "--once"), at_most=0.15
        )
