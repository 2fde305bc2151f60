"""Bounded downloads and their retries, for the services that hold papers and metadata."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

import httpx

from citeaudit.core.errors import StoppedEarlyError

RETRY_WAITS_S = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
MAX_WAIT_S = 120
RESUME = "What was fetched is kept; run again to go on."

T = TypeVar("T")


class TransientError(Exception):
    def __init__(self, reason: str, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


class TooLargeError(TransientError):
    pass


def with_retries(service: str, attempt: Callable[[], T]) -> T:
    waits = iter(RETRY_WAITS_S)
    while True:
        try:
            return attempt()
        except TransientError as fault:
            if fault.wait_s > MAX_WAIT_S:
                raise StoppedEarlyError(
                    f"{service} asks for a wait of {fault.wait_s / 3600:.1f} hours. {RESUME}"
                ) from None
            if (wait_s := next(waits, None)) is None:
                raise StoppedEarlyError(f"{service} is not answering ({fault}). {RESUME}") from None
            time.sleep(max(wait_s, fault.wait_s))


def download(
    http: httpx.Client, method: str, url: str, max_bytes: int, deadline_s: float, **request: Any
) -> tuple[httpx.Response, bytes]:
    """Keep-alive bytes defeat a read timeout, so the deadline covers the whole reply."""
    body, deadline = bytearray(), time.monotonic() + deadline_s
    try:
        with http.stream(method, url, **request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    raise TooLargeError("its reply is too large")
                if time.monotonic() > deadline:
                    raise TransientError("its reply does not end")
    except httpx.RequestError as error:
        raise TransientError(type(error).__name__) from None
    return response, bytes(body)


def busy(response: httpx.Response) -> TransientError:
    wait_s = seconds(response.headers.get("Retry-After"))
    return TransientError(f"HTTP {response.status_code}", wait_s)


def seconds(written: object) -> float:
    """A wait that a server names; 0 if it is no number."""
    try:
        return min(max(0, float(str(written))), timedelta(days=366).total_seconds())
    except ValueError:
        return 0
