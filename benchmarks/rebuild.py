"""`rebuild` at the published selection study's size, and at ten times that."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.studies import collected, selection_study, timed


def measure() -> Iterator[Figure]:
    with collected("paper", selection_study(396)) as folder:
        paper = timed("rebuild", folder)
        report_bytes = (folder / "reports/first/index.html").stat().st_size
        status = timed("status", folder)
    yield Figure("28,512 calls", paper.seconds, "s", at_most=90)
    yield Figure("28,512 calls", paper.gigabytes, "GB", at_most=2)
    yield Figure("its report", report_bytes / 1e6, "MB", at_most=5)
    yield Figure("its status", status.seconds, "s")
    with collected("tenfold", selection_study(3960)) as folder:
        tenfold = timed("rebuild", folder)
    yield Figure("285,120 calls", tenfold.seconds, "s")
    yield Figure("285,120 calls", tenfold.seconds / paper.seconds, "times as long", at_most=10)
    yield Figure("285,120 calls", tenfold.gigabytes, "GB", at_most=6)
