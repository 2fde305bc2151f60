"""Pacing against a server whose limit the study does not state."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks.figures import Figure
from benchmarks.loopback import PROMPT_CHARACTERS, Limit, paid_model, provider, timed_trial

MINUTES = 3
LIMITS = {
    "60 requests a minute": Limit(60, 10, is_of_tokens=False),
    "500 requests a minute": Limit(500, 2, is_of_tokens=False),
    "2,400 requests a minute": Limit(2400, 2, is_of_tokens=False),
    "2 million tokens a minute": Limit(2e6, 60, is_of_tokens=True),
    "10 million tokens a minute": Limit(10e6, 2, is_of_tokens=True),
}


def measure() -> Iterator[Figure]:
    with ThreadPoolExecutor(len(LIMITS)) as threads:  # each mostly waits
        for name, (used, rejected) in zip(LIMITS, threads.map(_pace, LIMITS.values()), strict=True):
            yield Figure(name, 100 * used, "% of the allowance used", at_least=85)
            yield Figure(name, 100 * rejected, "% of requests rejected", at_most=5)


def _pace(limit: Limit) -> tuple[float, float]:
    per_second = limit.per_minute / 60 / (PROMPT_CHARACTERS / 4 if limit.is_of_tokens else 1)
    calls = round(per_second * 60 * MINUTES)
    with provider(limit=limit) as url:
        seconds, attempts = timed_trial(calls, paid_model(url))
    return calls / (per_second * (limit.burst_s + seconds)), 1 - calls / len(attempts)
