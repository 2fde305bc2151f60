"""A provider on loopback in a process of its own, and the timing of the engine against it."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from citeaudit.core.attempts import Attempt
from citeaudit.core.study.models import ModelSettings
from tests.standins.provider import Provider, Received, rate_limit
from tests.standins.trial import Echo, Trial, echo, model_at

IN_FLIGHT = 256
DELAY_S = 0.25
PROMPT_CHARACTERS = 40_000
PRICE = {"input": 0.75, "output": 4.5}  # so that each call's cost is reserved and recorded too


class Limit(NamedTuple):
    per_minute: float
    burst_s: float
    is_of_tokens: bool


@contextmanager
def provider(
    delay_s: float = DELAY_S,
    limit: Limit | None = None,
    answer: Callable[[str], str] = echo,
    arrivals: list[float] | None = None,
) -> Iterator[str]:
    """As it stops, it adds to `arrivals` the time of each request."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(theirs, delay_s, limit, answer), daemon=True
    )
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.send("stop")
        (arrivals if arrivals is not None else []).extend(ours.recv())
        process.join()


def paid_model(url: str, name: str = "m", concurrency: int = IN_FLIGHT) -> ModelSettings:
    return model_at(url, name=name, concurrency=concurrency, price=PRICE, retry_delay_s=0.5)


def timed_trial(calls: int, *models: ModelSettings) -> tuple[float, list[Attempt]]:
    """The seconds that collecting took, planning apart, and the attempts that it recorded."""
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(Path(folder), calls, Echo(PROMPT_CHARACTERS))
        trial.plan(*models)
        started = time.perf_counter()
        stops = trial.run(*models, budget_usd=1e6)
        seconds = time.perf_counter() - started
        attempts = trial.attempts()
    if stops or sum(attempt.outcome == "valid" for attempt in attempts) != calls * len(models):
        raise SystemExit(f"Some calls have no recorded answer. {stops}")
    return seconds, attempts


def _serve(
    pipe: Connection, delay_s: float, limit: Limit | None, answer: Callable[[str], str]
) -> None:
    arrivals: list[float] = []

    def fault(request: Received) -> None:
        arrivals.append(request.at)

    if limit:
        rate = limit.per_minute / 60
        fault = rate_limit(
            rate, rate * limit.burst_s, lambda r: len(r.prompt) / 4 if limit.is_of_tokens else 1
        )
    with Provider(answer, delay_s=delay_s, fault=fault, remember=False) as server:
        pipe.send(server.url)
        pipe.recv()
    pipe.send(arrivals)
