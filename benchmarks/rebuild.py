"""`rebuild` at the published selection study's size."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.side_by_side import beside_released
from benchmarks.studies import collected, copy_of, selection_study
from benchmarks.versions import Timing, Version, released


def measure() -> Iterator[Figure]:
    study, page_bytes = collected(released(), "paper", selection_study(396)), []

    def rebuild(version: Version) -> Timing:
        with copy_of(study) as folder:
            timing = version.timed("rebuild", folder)
            page_bytes.append((folder / "reports/first/index.html").stat().st_size)
        return timing

    yield from beside_released("28,512 calls", rebuild, at_most=0.7, rounds=3)
    yield Figure("its page", page_bytes[-1] / 1e6, "MB", at_most=5)
