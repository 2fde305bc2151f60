"""One model's HTTP connection: a request goes in, and a reply or a failure comes out."""

import asyncio
import math
import time
from contextlib import aclosing
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version

import aiohttp
import httpx
from httpx_aiohttp import HttpxAiohttpClient

from citeaudit.core.providers.protocols import decode, request_headers
from citeaudit.core.providers.wire import Failure, Reply, Request
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.calls.keys import SHORTEST_REAL_KEY, api_key, key_pattern

MAX_REPLY_BYTES = 8 * 2**20
_CONNECT_TIMEOUT_S = 10

_parsed = cache(httpx.URL)  # parsing it for each call would take a tenth of our time


@dataclass(frozen=True)
class Exchange:
    result: Reply | Failure
    body: str
    http_status: int | None = None  # None if no whole reply came
    may_retry: bool = True  # False if the server says not to


class Endpoint:
    def __init__(self, model: ModelSettings) -> None:
        self._model = model
        self._key = api_key(model)
        self._key_pattern = key_pattern(self._key) if self._key else None
        self._headers = httpx.Headers(
            {
                "content-type": "application/json",
                "accept": "application/json",
                "accept-encoding": "identity",  # so that the size limit counts what we keep
                "user-agent": f"citeaudit/{version('citeaudit')}",
                **request_headers(model, self._key),
            }
        )
        self._client = HttpxAiohttpClient(
            limits=httpx.Limits(max_connections=model.concurrency),
            timeout=httpx.Timeout(None, connect=_CONNECT_TIMEOUT_S),
            follow_redirects=False,
        )

    async def aclose(self) -> None:
        await self._client.aclose()

    async def send(self, request: Request, payload: bytes) -> Exchange:
        url = _parsed(self._model.address + request.path)
        outgoing = httpx.Request("POST", url, headers=self._headers, content=payload)
        try:
            # Keep-alive bytes defeat a read timeout, so the deadline covers the whole exchange.
            async with (
                asyncio.timeout(self._model.timeout_s),
                aclosing(await self._client.send(outgoing, stream=True)) as response,
            ):
                received = bytearray()
                async for chunk in response.aiter_raw():
                    received += chunk
                    if len(received) > MAX_REPLY_BYTES:
                        limit = f"{MAX_REPLY_BYTES // 2**20} MB"
                        return self._broken("reply_too_large", f"the reply passed {limit}")
        except TimeoutError:
            return self._broken("timeout", f"no whole reply within {self._model.timeout_s:g} s")
        except (httpx.HTTPError, aiohttp.ClientError, OSError) as error:
            never_sent = isinstance(error, httpx.ConnectTimeout) or isinstance(
                error.__cause__, aiohttp.ClientConnectorError
            )
            reason = "unreachable" if never_sent else "connection_lost"
            return self._broken(reason, str(error) or type(error).__name__)
        return self._read(request.protocol, response, received.decode(errors="replace"))

    def _read(self, protocol: str, response: httpx.Response, body: str) -> Exchange:
        if response.status_code >= 300 or len(self._key or "") >= SHORTEST_REAL_KEY:
            body = self._without_key(body)
        result = decode(protocol, response.status_code, body)
        if isinstance(result, Failure) and (wait := _retry_after_s(response.headers)) is not None:
            result = replace(result, retry_after_s=wait)
        may_retry = response.headers.get("x-should-retry") != "false"
        return Exchange(result, body, response.status_code, may_retry)

    def _broken(self, reason: str, details: str) -> Exchange:
        details = self._without_key(details)
        return Exchange(Failure(reason, details), details)

    def _without_key(self, text: str) -> str:
        return self._key_pattern.sub("[key]", text) if self._key_pattern else text


def _retry_after_s(headers: httpx.Headers) -> float | None:
    for name, unit_s in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            if math.isfinite(wait := float(headers.get(name, "")) * unit_s):
                return max(wait, 0)
        except ValueError:
            continue
    try:
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    except (KeyError, ValueError, OverflowError):
        return None
