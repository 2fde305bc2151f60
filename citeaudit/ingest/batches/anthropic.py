"""Anthropic's Message Batches API."""

from datetime import timedelta
from typing import Any
from urllib.parse import quote

import orjson

from citeaudit.core.loose_json import at, count_at, parsed, text_at, time_at
from citeaudit.core.providers.wire import Request
from citeaudit.ingest.batches.api import (
    BatchApi,
    Ended,
    InDoubtError,
    Result,
    as_text,
    id_of,
    not_run,
)
from citeaudit.ingest.calls.endpoint import unreadable
from citeaudit.warehouse.jobs import Job

_CLOCK_ERROR = timedelta(days=1)
_COUNTS = ("processing", "succeeded", "errored", "canceled", "expired")
_STATUSES: dict[str | None, int] = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}


class AnthropicBatches(BatchApi):
    max_rows = 100_000
    max_bytes = 256_000_000
    path = "/messages/batches"

    def row(self, row_id: str, request: Request) -> bytes:
        return orjson.dumps({"custom_id": row_id, "params": request.body})

    async def prepare(self, job_id: str, path: str, rows: list[bytes]) -> tuple[str, bytes]:
        return self.path, b'{"requests":[%b]}' % b",".join(rows)

    async def find(self, job: Job) -> str | None:
        """A job has no label. Its time and size make it a candidate, and its results settle it."""
        is_in_doubt = False
        async for listed in self.listed():  # newest first
            created_at = time_at(listed, "created_at") or job.at
            if created_at < job.at - _CLOCK_ERROR:
                break
            size = sum(count_at(listed, "request_counts", name) or 0 for name in _COUNTS)
            if size != len(job.rows) or created_at > job.at + _CLOCK_ERROR:
                continue
            ended = await self.poll(id_of(listed))
            if ended and any(row.attempt_id in ended.results for row in job.rows):
                return id_of(listed)
            is_in_doubt |= ended is None
        if is_in_doubt:
            raise InDoubtError
        return None

    async def poll(self, provider_id: str) -> Ended | None:
        path = f"{self.path}/{quote(provider_id, safe='')}"
        status = text_at(parsed(await self._endpoint.fetch(path)), "processing_status")
        if status is None:
            raise unreadable("a job")
        if status != "ended":
            return None
        # Not its `results_url`: the key goes to the model's own address and to no other.
        rows = await self._lines(f"{path}/results")
        return Ended({text_at(row, "custom_id") or "": _result(at(row, "result")) for row in rows})


def _result(result: Any) -> Result:
    match text_at(result, "type"):
        case "succeeded":
            return Result(200, as_text(at(result, "message")))
        case "expired":
            return not_run("expired")
        case "canceled":
            return not_run("cancelled")
    error = at(result, "error")
    return Result(_STATUSES.get(text_at(error, "error", "type"), 500), as_text(error))
