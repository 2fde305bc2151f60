"""Calls a second in a real `run`, beside a bare client and Inspect AI, all timed at the server."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import httpx
import orjson
from httpx_aiohttp import HttpxAiohttpClient

from benchmarks.figures import Figure
from benchmarks.loopback import DELAY_S, IN_FLIGHT, provider
from benchmarks.studies import loopback_study
from benchmarks.versions import TODAY, install, kept_folder
from citeaudit.pipeline.studies import stored_experiments
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore
from tests.harness import write_study
from tests.standins.provider import first_ten

POOLS = 1584
INSPECT = "inspect-ai==0.3.298"
INSPECT_CALLS = 2000


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:

        def run(url: str) -> None:
            study = loopback_study(url, pools=POOLS, names="m", concurrency=IN_FLIGHT)
            TODAY.timed("run", write_study(Path(scratch), study), "--audit", "first")

        ours = _rate(run)
        audit = Audit(RawStore(Path(scratch, "raw")), "first")
        stage, calls = stored_experiments(audit)[0].stages()["selection"], audit.calls()
        if sum(attempt.outcome == "valid" for attempt in audit.attempts()) != len(calls):
            raise SystemExit("Some calls have no recorded answer.")
        prompts = [stage.prompt(call.item_id).text for call in calls[:INSPECT_CALLS]]
    bare = _rate(lambda url: asyncio.run(_bare_client(url, islice(cycle(prompts), len(calls)))))
    install(venv := kept_folder("inspect"), INSPECT, "openai")  # our versions might hold it back
    inspect = _rate(lambda url: _inspect(venv, url, prompts))
    kilobytes = sum(map(len, prompts)) / len(prompts) / 1000
    yield Figure(f"`run`, with {len(calls):,} prompts of {kilobytes:.0f} KB", ours, "calls/s")
    yield Figure("a bare client", bare, "calls/s")
    yield Figure(INSPECT, inspect, "calls/s")
    yield Figure("`run`", 100 * ours / bare, "% of the bare client's", at_least=70)
    yield Figure("`run`", ours / inspect, "times Inspect AI's", at_least=12)
    yield Figure("`run`", 100 * ours * DELAY_S / IN_FLIGHT, "% of the limit", at_least=90)


def _rate(client: Callable[[str], None]) -> float:
    """From the first request that the server sees to its last answer."""
    arrivals: list[float] = []
    with provider(answer=first_ten, arrivals=arrivals) as url:
        client(url)
    return len(arrivals) / (arrivals[-1] + DELAY_S - arrivals[0])


async def _bare_client(url: str, prompts: Iterator[str]) -> None:
    """Ready-made prompts through httpx over aiohttp, with nothing read, priced or recorded."""
    limits = httpx.Limits(max_connections=IN_FLIGHT)
    async with HttpxAiohttpClient(limits=limits, timeout=60) as client:

        async def worker() -> None:
            for prompt in prompts:
                messages = [{"role": "user", "content": prompt}]
                body = orjson.dumps({"model": "m", "messages": messages})
                (await client.post(f"{url}/chat/completions", content=body)).raise_for_status()

        await asyncio.gather(*(worker() for _ in range(IN_FLIGHT)))


def _inspect(venv: Path, url: str, prompts: list[str]) -> None:
    script = Path(__file__).with_name("inspect_peer.py")
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(
            [venv / "bin/python", "-P", script, url, str(IN_FLIGHT)],
            input=orjson.dumps(prompts),
            cwd=scratch,
            env=os.environ | {"XDG_DATA_HOME": scratch},
            check=True,
        )
