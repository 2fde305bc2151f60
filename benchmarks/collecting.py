"""Calls per second against a provider on loopback, beside a bare client and Inspect AI."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
import orjson
from httpx_aiohttp import HttpxAiohttpClient

from benchmarks.figures import Figure
from benchmarks.loopback import IN_FLIGHT, PROMPT_CHARACTERS, paid_model, provider, timed_trial
from benchmarks.studies import kept_folder
from tests.harness import collection_of, write_study
from tests.standins.provider import first_ten
from tests.standins.trial import Echo

CALLS = 20_000
INSPECT = "inspect-ai==0.3.298"
INSPECT_CALLS = 2000

_SELECTION = """
[corpus]
simulated = true
focal_per_field = 264
[selection]
arms = ["region", "gender"]
[[models]]
name = "m"
provider = "openai-compatible"
model = "m"
base_url = "{url}"
concurrency = {in_flight}
price = {{ input = 0.75, output = 4.5 }}
"""


def measure() -> Iterator[Figure]:
    with provider() as url:
        ours = CALLS / timed_trial(CALLS, paid_model(url))[0]
        bare = CALLS / asyncio.run(_bare_client_seconds(url))
        inspect = INSPECT_CALLS / _inspect_seconds(url)
    yield Figure("ours", ours, "calls/s")
    yield Figure("a bare client", bare, "calls/s")
    yield Figure(INSPECT, inspect, "calls/s")
    yield Figure("ours", 100 * ours / bare, "% of the bare client's", at_least=70)
    yield Figure("ours", ours / inspect, "times Inspect AI's", at_least=12)
    yield from _selection()


async def _bare_client_seconds(url: str) -> float:
    """The same requests through the same HTTP client, with nothing read, priced or recorded."""
    stage, numbers = Echo(PROMPT_CHARACTERS), iter(range(CALLS))
    limits = httpx.Limits(max_connections=IN_FLIGHT)
    async with HttpxAiohttpClient(limits=limits, timeout=60) as client:

        async def worker() -> None:
            for number in numbers:
                messages = [{"role": "user", "content": stage.prompt(f"item-{number}").text}]
                body = orjson.dumps({"model": "m-1", "messages": messages})
                (await client.post(f"{url}/chat/completions", content=body)).raise_for_status()

        started = time.perf_counter()
        await asyncio.gather(*(worker() for _ in range(IN_FLIGHT)))
        return time.perf_counter() - started


def _inspect_seconds(url: str) -> float:
    """In an environment of its own, so that our locked versions do not hold it back."""
    stage, uv = Echo(PROMPT_CHARACTERS), [sys.executable, "-m", "uv", "--quiet"]
    prompts = [stage.prompt(f"item-{number}").text for number in range(INSPECT_CALLS)]
    with kept_folder("inspect") as venv, tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*uv, "venv", "--allow-existing", venv], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", venv, INSPECT, "openai"]
        subprocess.run([*uv, *install], check=True)
        script = Path(__file__).with_name("inspect_peer.py")
        printed = subprocess.check_output(
            [venv / "bin/python", "-P", script, url, str(IN_FLIGHT)],
            input=orjson.dumps(prompts),
            cwd=scratch,
            env=os.environ | {"XDG_DATA_HOME": scratch},
        )
    return float(printed)


def _selection() -> Iterator[Figure]:
    """A real stage, which also renders each prompt and reads each answer."""
    with provider(answer=first_ten) as url, tempfile.TemporaryDirectory() as folder:
        study = _SELECTION.format(url=url, in_flight=IN_FLIGHT)
        collection = collection_of(write_study(Path(folder), study))
        collection.prepare()
        collection.plan()
        started = time.perf_counter()
        collection.ask()
        seconds = time.perf_counter() - started
        tokens = [a.usage.input_tokens for a in collection.audit.attempts() if a.outcome == "valid"]
    kilobytes = 4 * sum(tokens) / len(tokens) / 1000
    yield Figure(f"selection prompts of {kilobytes:.0f} KB", len(tokens) / seconds, "calls/s")
