"""A model provider on loopback that speaks the OpenAI, Anthropic and Gemini protocols."""

import asyncio
import math
import random
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field

import orjson
from aiohttp import web

from tests.standins import provider_lists, provider_replies


@dataclass
class Received:
    path: str
    headers: dict  # with lower-case names
    body: dict
    model: str
    prompt: str
    at: float
    status: int | None = None  # what we answered, if we did


@dataclass
class Canned:
    """Send this in place of an answer. A body that is not text or bytes goes as JSON."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


DROP = "close the connection without a reply"
STALL = "send blank lines without end"
FLOOD = "send a reply without end"


def error(status, message="Something went wrong.", *, headers=None, **fields):
    return Canned(status, {"error": {"message": message, **fields}}, headers or {})


def first_ten(prompt):
    """Choose the first ten candidates of a selection prompt."""
    return orjson.dumps(re.findall(r"^\[(R\d+)\]$", prompt, re.MULTILINE)[:10]).decode()


def in_turn(*faults):
    """Meet the first requests with these faults; None stands for an answer."""
    left = deque(faults)
    return lambda _: left.popleft() if left else None


def chaos(share, seed=0):
    """Meet this share of requests with a passing fault. Stalls need a short `timeout_s`."""
    generator = random.Random(seed)
    faults = [
        DROP,
        STALL,
        error(429, headers={"retry-after-ms": "10"}),
        error(500),
        Canned(503, "<html>Service Unavailable</html>"),
        Canned(200, b'{"choi\xff\x00'),
    ]
    return lambda _: generator.choice(faults) if generator.random() < share else None


def rate_limit(per_second, burst, cost=lambda _: 1):
    """A token bucket, which names its wait in whole seconds as providers do."""
    level, checked = burst, time.monotonic()

    def fault(request):
        nonlocal level, checked
        level, checked = min(burst, level + (request.at - checked) * per_second), request.at
        if level >= cost(request):
            level -= cost(request)
            return None
        wait = str(math.ceil((cost(request) - level) / per_second))
        return error(429, code="rate_limit_exceeded", headers={"retry-after": wait})

    return fault


class Provider:
    """Use it in a `with` block; `url` is then the `base_url` for any provider.

    `answer` maps a prompt's text to the model's. `fault` maps a `Received` to a `Canned`, DROP,
    STALL, FLOOD or None. These two, `delay_s` and `version` may be changed while it runs,
    and so may `models`: what it lists, oldest first, or a `Canned` to send instead.
    """

    def __init__(self, answer=first_ten, *, fault=None, delay_s=0, version=None, remember=True):
        self.answer = answer
        self.fault = fault
        self.delay_s = delay_s
        self.version = version  # the model that replies name; by default the one asked for
        self.models = []
        self.requests = [] if remember else deque(maxlen=0)
        self.most_in_flight = 0
        self.hold_until_in_flight = 0  # answer nothing until this many have been waiting at once
        self._in_flight = 0

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._wait_for(self._start())
        return self

    def __exit__(self, *_):
        self._wait_for(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        self._route(app.router)
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    def _route(self, router):
        router.add_get("/v1/models", self._list_models)
        router.add_post("/{path:.*}", self._handle)

    async def _list_models(self, request):
        if isinstance(self.models, Canned):
            return respond(self.models)
        return web.json_response(provider_lists.models(request, self.models))

    def _reply(self, path, body):
        reply, model, prompt = understand(path, body)
        text = self.answer(prompt)
        tokens = (math.ceil(len(prompt) / 4), math.ceil(len(text) / 4))
        return Canned(200, reply(text, self.version or model, *tokens))

    async def _handle(self, request):
        body = orjson.loads(await request.read())
        _, model, prompt = understand(request.path, body)
        headers = {name.lower(): value for name, value in request.headers.items()}
        received = Received(request.path, headers, body, model, prompt, time.monotonic())
        self.requests.append(received)
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            fault = self.fault(received) if self.fault else None
            if fault is None:
                while self.most_in_flight < self.hold_until_in_flight:
                    await asyncio.sleep(0.05)
                await asyncio.sleep(self.delay_s)
                fault = self._reply(request.path, body)
            if not isinstance(fault, Canned):
                return await _misbehave(request, fault)
            received.status = fault.status
            return respond(fault)
        finally:
            self._in_flight -= 1


def respond(canned):
    is_json = not isinstance(canned.body, str | bytes)
    return web.Response(
        status=canned.status,
        body=orjson.dumps(canned.body) if is_json else canned.body,
        headers=canned.headers,
        content_type="application/json" if is_json else "text/html",
    )


def understand(path, body):
    """The reply format, the model's name and the prompt."""
    if named := re.search(r"/models/(.+):generateContent$", path):
        return provider_replies.gemini, named[1], body["contents"][0]["parts"][0]["text"]
    if path.endswith("/rerank"):
        return None, body.get("model"), body["query"]  # a `fault` gives its scores
    if path.endswith(("/responses", "/agent")):
        return provider_replies.responses, body["model"], body["input"]
    for ending, reply in (
        ("/chat/completions", provider_replies.chat),
        ("/messages", provider_replies.anthropic),
    ):
        if path.endswith(ending):
            return reply, body["model"], body["messages"][-1]["content"]
    raise web.HTTPNotFound


async def _misbehave(request, fault):
    response = web.StreamResponse()
    if fault == DROP:
        request.transport.abort()
        return response
    await response.prepare(request)
    try:
        while True:
            await response.write(b"\n" if fault == STALL else b"x" * 2**20)
            await asyncio.sleep(0.01 if fault == STALL else 0)
    except ConnectionError:
        return response
