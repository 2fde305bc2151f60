"""The first `run` after an upgrade, which makes a 24th audit and builds the other 23 again."""

import time
from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.side_by_side import beside_released
from benchmarks.studies import collected, copy_of, selection_study
from benchmarks.versions import TODAY, Timing, Version, released
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore


def measure() -> Iterator[Figure]:
    """To either version, no warehouse is the same as one that another version made."""
    earlier = [f"month-{number:02}" for number in range(1, 24)]
    study, today = collected(released(), "two-years", selection_study(30), *earlier), {}

    def run(version: Version) -> Timing:
        with copy_of(study) as folder:
            began = time.time()
            timing = version.timed("run", folder, "--audit", "month-24")
            if version is TODAY:
                first = next(Audit(RawStore(folder / "raw"), "month-24").attempts())
                today["its first call, after"] = first.started_at.timestamp() - began
                today["the 25th audit"] = TODAY.timed("run", folder, "--audit", "month-25").seconds
        return timing

    yield from beside_released("24 audits", run, at_most=0.5)
    yield from (Figure(what, seconds, "s") for what, seconds in today.items())
