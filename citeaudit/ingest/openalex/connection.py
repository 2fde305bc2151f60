"""One request to OpenAlex: the key, and what each refusal means."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Self

import httpx
import orjson

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.records import now
from citeaudit.ingest.fetching import (
    MAX_WAIT_S,
    RESUME,
    TransientError,
    download,
    seconds,
    with_retries,
)
from citeaudit.ingest.keys import key_in, without_key
from citeaudit.ingest.openalex.records import Json

KEY_VARIABLE = "OPENALEX_API_KEY"
DEADLINE_S = 120
MAX_RESPONSE_BYTES = 256 << 20

Query = Mapping[str, str | int]


class RefusedQueryError(BadInputError):
    """OpenAlex will not answer this query. That says nothing of what it holds."""


class Connection:
    def __init__(self, base_url: str) -> None:
        self._base_url = base_url
        self._key = key_in(KEY_VARIABLE)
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
        return with_retries(f"OpenAlex at {self._base_url}", lambda: self._attempt(path, query))

    def _attempt(self, path: str, query: Query) -> Json:
        response, body = self._download(path, query)
        is_single = "/" in path
        if response.is_success:
            is_whole = "id" in body if is_single else isinstance(body.get("results"), list)
            if not is_whole:
                raise TransientError("its reply is not OpenAlex's JSON")
            return body
        if response.status_code == 404 and is_single:
            return {}
        raise self._refusal(response, body)

    def _download(self, path: str, query: Query) -> tuple[httpx.Response, Json]:
        response, content = download(
            self._http, "GET", path, MAX_RESPONSE_BYTES, DEADLINE_S, params=query
        )
        try:
            body = orjson.loads(content)
        except orjson.JSONDecodeError:
            body = {}
        return response, body if isinstance(body, dict) else {}

    def _refusal(self, response: httpx.Response, body: Json) -> Exception:
        status = response.status_code
        message = f"{body.get('error', '')} {body.get('message', '')}".strip()
        reason = f"HTTP {status} {without_key(message, self._key)[:200]}".strip()
        wait_s = seconds(response.headers.get("Retry-After") or body.get("retryAfter"))
        if status == 429 and ("insufficient budget" in message.lower() or wait_s > MAX_WAIT_S):
            return self._credits_spent(wait_s or seconds(response.headers.get("X-RateLimit-Reset")))
        if status in (401, 403):
            return StoppedEarlyError(f"OpenAlex denied access ({reason}). Check {KEY_VARIABLE}.")
        if status == 404:
            return BadInputError(f"{self._base_url} is not the OpenAlex API. Check base_url.")
        if status >= 500 or (status in (408, 429) and "plan upgrade" not in message.lower()):
            return TransientError(reason, wait_s)
        return RefusedQueryError(f"OpenAlex refused a query ({reason}).")

    def _credits_spent(self, wait_s: float) -> StoppedEarlyError:
        midnight = (now() + timedelta(days=1)).replace(hour=0, minute=0)
        reset = now() + timedelta(seconds=wait_s) if wait_s else midnight
        hint = "" if self._key else f" A free key in {KEY_VARIABLE} gives ten times as many."
        return StoppedEarlyError(
            f"OpenAlex's daily credits are spent until {reset:%Y-%m-%d %H:%M} UTC. {RESUME}{hint}"
        )
