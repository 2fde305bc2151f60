"""Bounded downloads and their retries, for the services that hold papers and metadata."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, Self, TypeVar

import httpx

from citeaudit.core.errors import BadInputError, StoppedEarlyError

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


class UnansweredError(StoppedEarlyError):
    """Every try failed. The service may be down, or unable to answer this one request."""


class Service:
    """The connection to one of them. Use it in a `with` block."""

    def __init__(
        self, name: str, url: str, max_bytes: int, deadline_s: float = 120, **client: Any
    ) -> None:
        self._name, self._url = f"{name} at {url}", url
        self._max_bytes, self._deadline_s = max_bytes, deadline_s
        try:
            self._http = httpx.Client(base_url=url, **{"timeout": 60} | client)
        except httpx.InvalidURL as error:
            raise BadInputError(
                f"'{url}', given for {name}, is not an address: {error}."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def with_retries(self, attempt: Callable[[], T], most_retries: int | None = None) -> T:
        waits = iter(RETRY_WAITS_S[:most_retries])
        while True:
            try:
                return attempt()
            except TransientError as fault:
                if fault.wait_s > MAX_WAIT_S:
                    why = f"asks for a wait of {fault.wait_s / 3600:.1f} hours"
                    raise StoppedEarlyError(f"{self._name} {why}. {RESUME}") from None
                if (wait_s := next(waits, None)) is None:
                    kind = StoppedEarlyError if "HTTP 429" in str(fault) else UnansweredError
                    raise kind(f"{self._name} is not answering ({fault}). {RESUME}") from None
                time.sleep(max(wait_s, fault.wait_s))

    def download(self, method: str, url: str, **request: Any) -> tuple[httpx.Response, bytes]:
        """Keep-alive bytes defeat a read timeout, so the deadline covers the whole reply."""
        body, deadline = bytearray(), time.monotonic() + self._deadline_s
        try:
            with self._http.stream(method, url, **request) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > self._max_bytes:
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
