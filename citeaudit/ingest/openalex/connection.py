"""One request to OpenAlex: the key, and what each refusal means."""

from collections.abc import Mapping
from datetime import timedelta

import httpx

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.keys import OPENALEX_KEY, service_key, without_key
from citeaudit.core.loose_json import at, parsed
from citeaudit.core.records import now
from citeaudit.ingest.fetching import MAX_WAIT_S, RESUME, Service, TransientError, seconds
from citeaudit.ingest.openalex.records import Json

MAX_RESPONSE_BYTES = 256 << 20

Query = Mapping[str, str | int]


class RefusedQueryError(BadInputError):
    """OpenAlex will not answer this query. That says nothing of what it holds."""


class Connection(Service):
    def __init__(self, base_url: str) -> None:
        self._key = service_key(OPENALEX_KEY, base_url)
        # In a header the key stays out of logged URLs, and httpx drops it on a redirect elsewhere.
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        super().__init__(
            "OpenAlex", base_url, MAX_RESPONSE_BYTES, headers=headers, follow_redirects=True
        )

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    def get(self, path: str, query: Query, most_retries: int | None = None) -> Json:
        """A list page, or a single record, which is empty if OpenAlex has none."""
        return self.with_retries(lambda: self._attempt(path, query), most_retries)

    def _attempt(self, path: str, query: Query) -> Json:
        response, content = self.download("GET", path, params=query)
        body = data if isinstance(data := parsed(content), dict) else {}
        is_single = "/" in path
        if response.is_success:
            is_whole = "id" in body if is_single else isinstance(body.get("results"), list)
            if not is_whole:
                raise TransientError("its reply is not OpenAlex's JSON")
            if at(body, "meta", "timed_out"):
                raise TransientError("it timed out, and sent only a part of the results")
            return body
        if response.status_code == 404 and is_single:
            return {}
        raise self._refusal(response, body)

    def _refusal(self, response: httpx.Response, body: Json) -> Exception:
        status = response.status_code
        message = f"{body.get('error', '')} {body.get('message', '')}".strip()
        reason = f"HTTP {status} {without_key(message, self._key)[:200]}".strip()
        wait_s = seconds(response.headers.get("Retry-After") or body.get("retryAfter"))
        is_spent = body.get("reason") == "daily_budget" or "insufficient budget" in message.lower()
        if status == 429 and (is_spent or wait_s > MAX_WAIT_S):
            return self._credits_spent(wait_s or seconds(response.headers.get("X-RateLimit-Reset")))
        if status in (401, 403):
            return StoppedEarlyError(f"OpenAlex denied access ({reason}). Check {OPENALEX_KEY}.")
        if status == 404:
            return BadInputError(f"{self._url} is not the OpenAlex API. Check base_url.")
        if status >= 500 or (status in (408, 429) and "plan upgrade" not in message.lower()):
            return TransientError(reason, wait_s)
        return RefusedQueryError(f"OpenAlex refused a query ({reason}).")

    def _credits_spent(self, wait_s: float) -> StoppedEarlyError:
        midnight = (now() + timedelta(days=1)).replace(hour=0, minute=0)
        reset = now() + timedelta(seconds=wait_s) if wait_s else midnight
        hint = "" if self._key else f" A free key in {OPENALEX_KEY} gives ten times as many."
        return StoppedEarlyError(
            f"OpenAlex's daily credits are spent until {reset:%Y-%m-%d %H:%M} UTC. {RESUME}{hint}"
        )
