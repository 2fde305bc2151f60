"""`rebuild`, report included, of a study and of one ten times its size."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.studies import collected, copy_of, search_study, selection_study
from benchmarks.versions import TODAY


def measure() -> Iterator[Figure]:
    for unit, study_of, usual in (("pools", selection_study, 96), ("questions", search_study, 96)):
        seconds = []
        for size in (usual, 10 * usual):
            with copy_of(collected(TODAY, f"{size}-{unit}", study_of(size))) as folder:
                seconds.append(TODAY.timed("rebuild", folder).seconds)
            yield Figure(f"{size:,} {unit}", seconds[-1], "s")
        yield Figure(f"ten times the {unit}", seconds[1] / seconds[0], "times as long", at_most=10)
