"""Gemini's Batch API, with requests and replies inline."""

from typing import Any
from urllib.parse import quote

import orjson

from citeaudit.core.loose_json import at, count_at, list_at, parsed, text_at
from citeaudit.core.providers.failures import failure
from citeaudit.core.providers.wire import Failure, Request
from citeaudit.ingest.batches.api import BatchApi, Ended, Result, as_text, id_of
from citeaudit.ingest.calls.endpoint import unreadable
from citeaudit.warehouse.jobs import Job

# Its errors carry gRPC codes.
_STATUSES: dict[int | None, int] = {3: 400, 5: 404, 7: 403, 8: 429, 9: 400, 11: 400, 16: 401}


class GeminiBatches(BatchApi):
    max_rows = 50_000  # it states no limit on their number
    max_bytes = 20_000_000

    def row(self, row_id: str, request: Request) -> bytes:
        return orjson.dumps({"request": request.body, "metadata": {"key": row_id}})

    async def prepare(self, job_id: str, path: str, rows: list[bytes]) -> tuple[str, bytes]:
        requests = orjson.Fragment(b"[%b]" % b",".join(rows))
        job = {"displayName": _label(job_id), "inputConfig": {"requests": {"requests": requests}}}
        path = path.removesuffix(":generateContent") + ":batchGenerateContent"
        return path, orjson.dumps({"batch": job})

    async def find(self, job: Job) -> str | None:
        async for listed in self.listed():
            if at(listed, "metadata", "displayName") == _label(job.job_id):
                return id_of(listed)
        return None

    async def poll(self, provider_id: str) -> Ended | None:
        job = parsed(await self._endpoint.fetch(f"{self.path}/{quote(provider_id, safe='')}"))
        state = (text_at(job, "metadata", "state") or "").rpartition("_")[2].lower()
        if not state:
            raise unreadable("a job")
        if state not in ("succeeded", "failed", "cancelled", "expired"):
            return None
        output = at(job, "metadata", "output") or at(job, "response")
        rows = list_at(output, "inlinedResponses", "inlinedResponses")
        if rows or state == "cancelled":
            return Ended({text_at(row, "metadata", "key") or "": _result(row) for row in rows})
        if state == "succeeded":
            raise unreadable("a job with its results")
        if state == "expired":
            return Ended({}, Failure("server_error", "the job expired with no results"))
        error = at(job, "error")
        return Ended({}, failure(_status(error), as_text(error), {"error": error}))


def _label(job_id: str) -> str:
    return f"citeaudit-{job_id}"


def _result(row: Any) -> Result:
    if error := at(row, "error"):
        return Result(_status(error), as_text({"error": error}))
    return Result(200, as_text(at(row, "response")))


def _status(error: Any) -> int:
    code = count_at(error, "code") or 0
    return code if 400 <= code < 600 else _STATUSES.get(code, 500)
