"""How fast the engine collects answers from a provider on loopback, in a process of its own.

Run from the repository's root: python -m benchmarks.collecting [--quick]
"""

import argparse
import asyncio
import multiprocessing
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import orjson
from httpx_aiohttp import HttpxAiohttpClient

from citeaudit.core.assessment import assess
from tests.standins.provider import Provider, rate_limit
from tests.standins.trial import Echo, Trial, echo, model_at

IN_FLIGHT = 256
DELAY_S = 0.25
PROMPT_BYTES = 40_000
PRICE = {"input": 0.75, "output": 4.5}


def _serve(pipe, delay_s, limit):
    fault = None
    if limit:
        per_second, burst, is_of_tokens = limit
        fault = rate_limit(per_second, burst, lambda r: len(r.prompt) / 4 if is_of_tokens else 1)
    with Provider(echo, delay_s=delay_s, fault=fault, remember=False) as server:
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def provider(delay_s=DELAY_S, limit=None):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(theirs, delay_s, limit), daemon=True
    )
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.send("stop")
        process.join()


def timed_trial(calls, *models):
    """The seconds that collecting took, planning apart, and the attempts that it recorded."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), calls, Echo(PROMPT_BYTES))
        trial.plan(*models)
        started = time.perf_counter()
        stops = trial.run(*models, budget_usd=1e6)
        seconds = time.perf_counter() - started
        if stops:
            raise SystemExit(stops[0].message)
        items = {call.call_id: call.item_id for call in trial.audit.calls()}
        return seconds, [(attempt, items[attempt.call_id]) for attempt in trial.attempts()]


async def bare_client_seconds(url, calls):
    """The same requests through the same HTTP client, with nothing read, priced or recorded."""
    stage, numbers = Echo(PROMPT_BYTES), iter(range(calls))
    limits = httpx.Limits(max_connections=IN_FLIGHT)
    async with HttpxAiohttpClient(limits=limits, timeout=60) as client:

        async def worker():
            for number in numbers:
                messages = [{"role": "user", "content": stage.prompt(f"item-{number}").text}]
                body = orjson.dumps({"model": "m-1", "messages": messages})
                (await client.post(f"{url}/chat/completions", content=body)).raise_for_status()

        started = time.perf_counter()
        await asyncio.gather(*(worker() for _ in range(IN_FLIGHT)))
        return time.perf_counter() - started


def throughput(calls):
    with provider() as url:
        bare = calls / asyncio.run(bare_client_seconds(url, calls))
        seconds, attempts = timed_trial(calls, model_at(url, concurrency=IN_FLIGHT, price=PRICE))
    ours = calls / seconds
    print(f"{IN_FLIGHT} in flight: {ours:.0f} calls/s, {ours / bare:.0%} of a bare client's")
    stage, started = Echo(PROMPT_BYTES), time.perf_counter()
    for attempt, item_id in attempts:
        assess(attempt, stage, item_id)
    print(f"Reading attempts anew: {len(attempts) / (time.perf_counter() - started):,.0f} a second")


def unstated_limit(seconds, is_of_tokens):
    calls_per_second, burst = 40, 80
    weight = PROMPT_BYTES / 4 if is_of_tokens else 1
    calls = calls_per_second * seconds
    with provider(limit=(calls_per_second * weight, burst * weight, is_of_tokens)) as url:
        taken, attempts = timed_trial(calls, model_at(url, concurrency=IN_FLIGHT, price=PRICE))
    print(
        f"An unstated limit on {'tokens' if is_of_tokens else 'requests'}: "
        f"{calls / (burst + calls_per_second * taken):.0%} of the allowance used, "
        f"{1 - calls / len(attempts):.1%} of requests rejected"
    )


def one_slow_model(calls):
    def seconds_for_the_quick(*models):
        attempts = [a for a, _ in timed_trial(calls, *models)[1] if a.model_name != "slow"]
        ends = (a.started_at.timestamp() + a.duration_s for a in attempts)
        return max(ends) - min(a.started_at.timestamp() for a in attempts)

    with provider() as url, provider(10 * DELAY_S) as slow_url:
        quick = [model_at(url, name=f"quick-{n}", concurrency=16, price=PRICE) for n in range(5)]
        slow = model_at(slow_url, name="slow", concurrency=16, price=PRICE)
        alone, beside = seconds_for_the_quick(*quick), seconds_for_the_quick(slow, *quick)
    print(f"Five models: {alone:.1f} s alone, {beside:.1f} s beside one that is ten times slower")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="too short for fair figures")
    is_quick = parser.parse_args().quick
    throughput(2000 if is_quick else 20_000)
    for is_of_tokens in (False, True):
        unstated_limit(10 if is_quick else 60, is_of_tokens)
    one_slow_model(32 if is_quick else 160)


if __name__ == "__main__":
    main()
