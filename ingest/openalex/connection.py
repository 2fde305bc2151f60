"""One request to OpenAlex: the key, bounded retries, and what each refusal means."""

import os
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Self

import httpx
import orjson

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.records import now
from citeaudit.ingest.openalex.records import Json

KEY_VARIABLE = "OPENALEX_API_KEY"
RETRY_WAITS_S = (0.5, 1.0, 2.0, 4.0, 8.0)
MAX_WAIT_S = 120
DEADLINE_S = 120
MAX_RESPONSE_BYTES = 256 << 20
_RESUME = "What was fetched is kept; run again to go on."

Query = Mapping[str, str | int]


class RefusedQueryError(BadInputError):
    """OpenAlex will not answer this query. That says nothing of what it holds."""


class _TransientError(Exception):
    def __init__(self, reason: str, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


class Connection:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadInputError(f"{KEY_VARIABLE} holds characters that no key has.")
        # In a header the key stays out of logged URLs, and httpx drops it on a redirect elsewhere.
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            self._http = httpx.Client(
                base_url=base_url, headers=headers, timeout=60, follow_redirects=True
            )
        except httpx.InvalidURL as error:
            raise BadInputError(f"base_url '{base_url}' is not an address: {error}.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get(self, path: str, query: Query) -> Json:
        """A list page, or a single record, which is empty if OpenAlex has none."""
        waits = iter(RETRY_WAITS_S)
        while True:
            try:
                return self._attempt(path, query)
            except _TransientError as fault:
                wait_s = next(waits, None)
                if wait_s is None or fault.wait_s > MAX_WAIT_S:
                    raise StoppedEarlyError(
                        f"OpenAlex at {self._base_url} is not answering ({fault}). {_RESUME}"
                    ) from None
                time.sleep(max(wait_s, fault.wait_s))

    def _attempt(self, path: str, query: Query) -> Json:
        response, body = self._download(path, query)
        is_single = "/" in path
        if response.is_success:
            is_whole = "id" in body if is_single else isinstance(body.get("results"), list)
            if not is_whole:
                raise _TransientError("its reply is not OpenAlex's JSON")
            return body
        if response.status_code == 404 and is_single:
            return {}
        raise self._refusal(response, body)

    def _download(self, path: str, query: Query) -> tuple[httpx.Response, Json]:
        deadline = time.monotonic() + DEADLINE_S
        content = bytearray()
        try:
            with self._http.stream("GET", path, params=query) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_RESPONSE_BYTES or time.monotonic() > deadline:
                        raise _TransientError("its reply does not end")
        except httpx.RequestError as error:
            raise _TransientError(type(error).__name__) from None
        try:
            body = orjson.loads(content)
        except orjson.JSONDecodeError:
            body = {}
        return response, body if isinstance(body, dict) else {}

    def _refusal(self, response: httpx.Response, body: Json) -> Exception:
        status = response.status_code
        message = f"{body.get('error', '')} {body.get('message', '')}".strip()
        if self._key:
            message = message.replace(self._key, "[key]")
        reason = f"HTTP {status} {message[:200]}".strip()
        wait_s = _seconds(response.headers.get("Retry-After") or body.get("retryAfter"))
        if status == 429 and ("insufficient budget" in message.lower() or wait_s > MAX_WAIT_S):
            return self._credits_spent(
                wait_s or _seconds(response.headers.get("X-RateLimit-Reset"))
            )
        if status in (401, 403):
            return StoppedEarlyError(f"OpenAlex denied access ({reason}). Check {KEY_VARIABLE}.")
        if status == 404:
            return BadInputError(f"{self._base_url} is not the OpenAlex API. Check base_url.")
        if status >= 500 or (status in (408, 429) and "plan upgrade" not in message.lower()):
            return _TransientError(reason, wait_s)
        return RefusedQueryError(f"OpenAlex refused a query ({reason}).")

    def _credits_spent(self, wait_s: float) -> StoppedEarlyError:
        midnight = (now() + timedelta(days=1)).replace(hour=0, minute=0)
        reset = now() + timedelta(seconds=wait_s) if wait_s else midnight
        hint = "" if self._key else f" A free key in {KEY_VARIABLE} gives ten times as many."
        return StoppedEarlyError(
            f"OpenAlex's daily credits are spent until {reset:%Y-%m-%d %H:%M} UTC. {_RESUME}{hint}"
        )


def _seconds(written: object) -> float:
    try:
        return min(max(0, float(str(written))), timedelta(days=366).total_seconds())
    except ValueError:
        return 0
