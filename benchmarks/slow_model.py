"""Five models alone, and beside a sixth that answers ten times slower."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.loopback import DELAY_S, paid_model, provider, timed_trial
from citeaudit.core.study.models import ModelSettings

CALLS, IN_FLIGHT = 320, 16


def measure() -> Iterator[Figure]:
    with provider() as url, provider(10 * DELAY_S) as slow_url:
        quick = [paid_model(url, f"quick-{number}", IN_FLIGHT) for number in range(5)]
        slow = paid_model(slow_url, "slow", IN_FLIGHT)
        timed_trial(IN_FLIGHT, *quick)  # or loading code would count against the first measure
        alone, beside = _seconds_for_the_quick(*quick), _seconds_for_the_quick(slow, *quick)
    yield Figure("five models alone", alone, "s")
    yield Figure("beside the slow one", beside, "s")
    yield Figure("beside the slow one", beside / alone, "times as long", at_most=1.1)


def _seconds_for_the_quick(*models: ModelSettings) -> float:
    attempts = [a for a in timed_trial(CALLS, *models)[1] if a.model_name != "slow"]
    ends = (attempt.started_at.timestamp() + attempt.duration_s for attempt in attempts)
    return max(ends) - min(attempt.started_at.timestamp() for attempt in attempts)
