"""The pacer on a simulated clock, against servers that limit in different ways."""

import heapq
import math
import random
from collections import deque

import pytest

from citeaudit.ingest.calls.pacer import Pacer
from tests.standins.provider import rate_limit
from tests.standins.trial import Trial, model_at


def bucket(per_minute, burst_s):
    rate = per_minute / 60
    level, checked = (size := max(rate * burst_s, 2)), 0

    def wait(now):
        nonlocal level, checked
        level, checked = min(size, level + (now - checked) * rate), now
        if level < 1:
            return (1 - level) / rate
        level -= 1
        return None

    return wait


def window(per_minute, is_sliding):
    accepted = deque()

    def wait(now):
        while accepted and accepted[0] <= now - 60:
            accepted.popleft()
        if len(accepted) >= per_minute:
            return accepted[0] + 60 - now
        accepted.append(now if is_sliding else now // 60 * 60)
        return None

    return wait


def simulate(server, seconds, *, names_wait=True, round_trip_s=0.03):
    """When each request was accepted, and how many were rejected."""
    pacer, now, accepted, rejected, returning = Pacer(10**6), 0.0, [], 0, []
    while now < seconds:
        if returning and returning[0][0] <= max(now, pacer.next_at):
            now, _, ticket, wait = heapq.heappop(returning)
            pacer.rejected(
                ticket, now, math.ceil(wait) if names_wait else None, lambda n: min(0.5 * 2**n, 60)
            )
            continue
        now = max(now + 0.001, pacer.next_at)
        ticket = pacer.send(now, tokens=1)
        if (wait := server(now)) is None:
            accepted.append(now)
        else:
            rejected += 1
            heapq.heappush(returning, (now + round_trip_s, ticket.number, ticket, wait))
    return accepted, rejected


SERVERS = {
    "bucket of a second": lambda limit: bucket(limit, 1),
    "bucket of a minute": lambda limit: bucket(limit, 60),
    "fixed window": lambda limit: window(limit, is_sliding=False),
    "sliding window": lambda limit: window(limit, is_sliding=True),
}


@pytest.mark.parametrize("names_wait", [True, False])
@pytest.mark.parametrize("per_minute", [60, 500, 3000])
@pytest.mark.parametrize("kind", SERVERS)
def test_an_unstated_limit_is_nearly_reached_with_few_rejections(kind, per_minute, names_wait):
    accepted, rejected = simulate(SERVERS[kind](per_minute), 600, names_wait=names_wait)
    assert len(accepted) >= 0.85 * per_minute * 10
    assert rejected < 0.05 * (len(accepted) + rejected)


@pytest.mark.parametrize(("before", "after"), [(300, 3000), (3000, 300)])
def test_a_changed_limit_is_followed(before, after):
    first, second = bucket(before, 1), bucket(after, 1)
    accepted, _ = simulate(lambda now: first(now) if now < 120 else second(now), 600)
    assert sum(at > 300 for at in accepted) >= 0.85 * after * 5


def test_random_rejections_do_not_slow_it_ever_further():
    chance = random.Random(0)
    accepted, _ = simulate(lambda _: 1 if chance.random() < 0.05 else None, 1800)
    assert sum(at > 1200 for at in accepted) > 0.8 * sum(at < 600 for at in accepted)


@pytest.mark.parametrize(
    "limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 600 * (52 + 2048)}]
)
def test_a_stated_limit_is_kept(tmp_path, server, limit):
    trial = Trial(tmp_path, 8)
    trial.run(model_at(server.url, **limit))
    starts = [attempt.started_at for attempt in trial.attempts()]
    assert (max(starts) - min(starts)).total_seconds() >= 0.69


def test_a_real_limit_loses_no_call_and_uses_up_no_retries(tmp_path, server):
    server.fault, trial = rate_limit(per_second=30, burst=10), Trial(tmp_path, 70)
    assert trial.run(model_at(server.url, concurrency=16, max_retries=1)) == []
    assert trial.statuses() == ["valid"] * 70
