"""One model's HTTP connection: a request goes in, and a reply or a failure comes out."""

import asyncio
import math
import time
import zlib
from contextlib import aclosing
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from urllib.parse import quote
from urllib.request import getproxies

import aiohttp
import httpx
from httpx_aiohttp import HttpxAiohttpClient

from citeaudit.core.keys import HIDDEN, api_key, header_secrets, without_key, without_secrets
from citeaudit.core.loose_json import parsed
from citeaudit.core.providers.failures import failure
from citeaudit.core.providers.protocols import decode, request_headers
from citeaudit.core.providers.wire import Failure, Reply, Request
from citeaudit.core.study.models import ProviderSettings

MAX_REPLY_BYTES = 8 * 2**20
MAX_FILE_BYTES = 2**30
_CONNECT_TIMEOUT_S = 10
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS

_parsed = cache(httpx.URL)  # parsing it for each call would take a tenth of our time


@dataclass(frozen=True)
class Exchange:
    result: Reply | Failure
    body: str
    http_status: int | None = None  # None if no whole reply came
    may_retry: bool = True  # False if the server says not to
    transport_error: str | None = None  # why no whole reply came


class RequestError(Exception):
    def __init__(self, cause: Failure, http_status: int | None = None) -> None:
        super().__init__(cause.message)
        self.failure, self.http_status = cause, http_status


def unreadable(what: str) -> RequestError:
    return RequestError(Failure("unreadable_reply", f"the reply is not {what}"))


class Endpoint:
    def __init__(self, model: ProviderSettings) -> None:
        self._model = model
        self._key = api_key(model)
        self._secrets = header_secrets(model)
        self._address = model.address.replace(HIDDEN, quote(self._key or "", safe=""))
        self._headers = httpx.Headers(
            {
                "content-type": "application/json",
                "accept": "application/json",
                "accept-encoding": "identity",
                "user-agent": f"citeaudit/{version('citeaudit')}",
                **request_headers(model, self._key),
            }
        )
        # aiohttp is several times faster, but cannot speak to a SOCKS proxy.
        is_socks = any(url.startswith("socks") for url in getproxies().values())
        self._client = (httpx.AsyncClient if is_socks else HttpxAiohttpClient)(
            limits=httpx.Limits(max_connections=model.concurrency),
            timeout=httpx.Timeout(None, connect=_CONNECT_TIMEOUT_S),
            follow_redirects=False,
        )
        # No cookie is ever sent, and looking for them takes a tenth of a call's time.
        vars(self._client.cookies)["extract_cookies"] = lambda response: None

    async def aclose(self) -> None:
        await self._client.aclose()

    async def send(self, request: Request, payload: bytes) -> Exchange:
        url = _parsed(self._address + request.path)
        outgoing = httpx.Request("POST", url, headers=self._headers, content=payload)
        try:
            response, body = await self._transfer(outgoing, MAX_REPLY_BYTES)
        except RequestError as error:
            return Exchange(error.failure, str(error), transport_error=error.failure.reason)
        result = decode(request.protocol, response.status_code, body)
        if isinstance(result, Failure):
            body = self._hidden(body)  # some servers send an error with status 200
            result = _with_wait(failure(response.status_code, body, parsed(body)), response)
        may_retry = response.headers.get("x-should-retry") != "false"
        return Exchange(result, body, response.status_code, may_retry)

    async def fetch(
        self, path: str, payload: bytes | None = None, content_type: str = "application/json"
    ) -> str:
        """The body of a GET or, with a payload, a POST that is not a call: a list, job or file."""
        method = "GET" if payload is None else "POST"
        headers = {**self._headers, "content-type": content_type}
        url = self._address + path
        outgoing = httpx.Request(method, url, headers=headers, content=payload)
        response, body = await self._transfer(outgoing, MAX_FILE_BYTES)
        if not response.is_success:
            refusal = failure(response.status_code, body, parsed(body))
            raise RequestError(_with_wait(refusal, response), response.status_code)
        return body

    async def _transfer(self, outgoing: httpx.Request, limit: int) -> tuple[httpx.Response, str]:
        try:
            # Keep-alive bytes defeat a read timeout, so the deadline covers the whole exchange.
            async with (
                asyncio.timeout(self._model.timeout_s),
                aclosing(await self._client.send(outgoing, stream=True)) as response,
            ):
                received = bytearray()
                async for chunk in response.aiter_raw():
                    received += chunk
                    if len(received) > limit:
                        break
        except TimeoutError:
            late = f"no whole reply within {self._model.timeout_s:g} s"
            raise self._broken("timeout", late) from None
        except (httpx.HTTPError, aiohttp.ClientError, OSError) as error:
            never_sent = isinstance(error, httpx.ConnectTimeout) or isinstance(
                error.__cause__, aiohttp.ClientConnectorError
            )
            reason = "unreachable" if never_sent else "connection_lost"
            raise self._broken(reason, str(error) or type(error).__name__) from None
        # Some proxies compress a reply although we ask them not to.
        packing = response.headers.get("content-encoding", "").lower()
        if packing in ("gzip", "deflate", "br", "zstd") and len(received) <= limit:
            try:
                received[:] = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(received, limit + 1)
            except zlib.error:
                details = f"the reply is compressed ({packing}) in a way that we cannot unpack"
                raise self._broken("unreadable_reply", details) from None
        if len(received) > limit:
            raise self._broken("reply_too_large", f"the reply passed {limit >> 20} MB")
        body = received.decode(errors="replace")
        return response, self._hidden(body, is_error=response.status_code >= 300)

    def _broken(self, reason: str, details: str) -> RequestError:
        return RequestError(Failure(reason, self._hidden(details)))

    def _hidden(self, text: str, *, is_error: bool = True) -> str:
        text = without_key(text, self._key, is_error=is_error)
        return without_secrets(text, self._secrets, is_error=is_error)


def _with_wait(refusal: Failure, response: httpx.Response) -> Failure:
    wait_s = _retry_after_s(response.headers)
    return refusal if wait_s is None else replace(refusal, retry_after_s=wait_s)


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
