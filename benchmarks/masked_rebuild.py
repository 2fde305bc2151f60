"""`rebuild` at the published masked-citation study's size."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.side_by_side import beside_released
from benchmarks.studies import collected, copy_of, masked_study
from benchmarks.versions import Timing, Version, released


def measure() -> Iterator[Figure]:
    study = collected(released(), "masked", masked_study(64_000))

    def rebuild(version: Version) -> Timing:
        with copy_of(study) as folder:
            return version.timed("rebuild", folder)

    yield from beside_released("1.28 million answers", rebuild, at_most=0.5, memory_at_most=1)
