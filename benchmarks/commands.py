"""The demo, and the commands that should answer at once."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.loopback import IN_FLIGHT, provider
from benchmarks.side_by_side import beside_released, median
from benchmarks.studies import loopback_study
from benchmarks.versions import TODAY, Timing, Version, kept_folder, released
from tests.harness import write_study
from tests.standins.provider import first_ten


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:

        def plan(version: Version) -> Timing:
            study = (released().source / "seeds/studies/demo.toml").read_text("utf-8")
            folder = write_study(Path(scratch, version.name), study)
            return version.timed("plan", folder)

        yield from beside_released("plan on the released demo", plan, at_most=0.5, rounds=3)
        demo = TODAY.timed("demo", folder := Path(scratch, "demo"))
        yield Figure("demo", demo.seconds, "s")
        yield Figure("demo", demo.gigabytes, "GB")
        yield Figure("--help", _seconds("--help"), "s")
        yield Figure("sql", _seconds("sql", folder, "from dim_models"), "s")
        yield Figure("status", small := _seconds("status", folder), "s")
    yield Figure("status at 100,800 calls", large := _seconds("status", _large_study()), "s")
    yield Figure("status at 100,800 calls", large / small, "times as long", at_most=2)


def _seconds(*command: object) -> float:
    return median([TODAY.timed(*command) for _ in range(5)]).seconds


def _large_study() -> Path:
    """Its calls are priced, which is most of the work of counting them."""
    if not ((folder := kept_folder("many-calls")) / "reports").exists():
        with provider(delay_s=0, answer=first_ten) as url:
            study = loopback_study(url, pools=840, names="abcdefghij", concurrency=IN_FLIGHT // 10)
            TODAY.timed("run", write_study(folder, study))
    return folder
