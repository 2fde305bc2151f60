"""Times one piece of work under the last release and under today's code."""

from collections.abc import Callable, Iterator, Sequence

from benchmarks.figures import Figure
from benchmarks.versions import TODAY, Timing, Version, released


def beside_released(
    what: str,
    work: Callable[[Version], Timing],
    *,
    at_most: float,
    memory_at_most: float = 0,
    rounds: int = 1,
) -> Iterator[Figure]:
    """The versions take turns, because a shared machine's speed changes from minute to minute."""
    turns = [(work(released()), work(TODAY)) for _ in range(rounds)]
    then, now = map(median, zip(*turns, strict=True))
    for version, timing in ((released(), then), (TODAY, now)):
        busy = f"{timing.processor_seconds:.1f} s of processor time, {timing.gigabytes:.2f} GB"
        yield Figure(f"{what}, {version.name}", timing.seconds, f"s ({busy})")
    yield Figure(what, now.seconds / then.seconds, "of the released time", at_most=at_most)
    if memory_at_most:
        ratio = now.gigabytes / then.gigabytes
        yield Figure(what, ratio, "of the released memory", at_most=memory_at_most)


def median(timings: Sequence[Timing]) -> Timing:
    return sorted(timings, key=lambda each: each.seconds)[len(timings) // 2]
