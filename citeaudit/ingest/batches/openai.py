"""OpenAI's Batch API: a file of requests goes in, and files of replies and errors come out."""

from datetime import timedelta
from typing import Any
from urllib.parse import quote

import httpx
import orjson

from citeaudit.core.loose_json import at, count_at, parsed, text_at, time_at
from citeaudit.core.providers.failures import failure
from citeaudit.core.providers.wire import Failure, Request
from citeaudit.ingest.batches.api import BatchApi, Ended, Result, as_text, id_of, not_run
from citeaudit.ingest.calls.endpoint import unreadable
from citeaudit.warehouse.jobs import Job

_LABEL = "citeaudit_job"
_CLOCK_ERROR = timedelta(days=1)


class OpenAiBatches(BatchApi):
    max_rows = 50_000
    max_bytes = 200_000_000

    def row(self, row_id: str, request: Request) -> bytes:
        url = f"/v1{request.path}"
        row = {"custom_id": row_id, "method": "POST", "url": url, "body": request.body}
        return orjson.dumps(row)

    async def prepare(self, job_id: str, path: str, rows: list[bytes]) -> tuple[str, bytes]:
        file = (f"citeaudit-{job_id}.jsonl", b"\n".join([*rows, b""]), "application/jsonl")
        form = httpx.Request("POST", "/files", data={"purpose": "batch"}, files={"file": file})
        stored = await self._endpoint.fetch("/files", form.read(), form.headers["content-type"])
        job = {
            "input_file_id": id_of(parsed(stored)),
            "endpoint": f"/v1{path}",
            "completion_window": "24h",
            "metadata": {_LABEL: job_id},
        }
        return self.path, orjson.dumps(job)

    async def find(self, job: Job) -> str | None:
        async for listed in self.listed():  # newest first
            if at(listed, "metadata", _LABEL) == job.job_id:
                return id_of(listed)
            if (time_at(listed, "created_at") or job.at) < job.at - _CLOCK_ERROR:
                break
        return None

    async def poll(self, provider_id: str) -> Ended | None:
        job = parsed(await self._endpoint.fetch(f"{self.path}/{quote(provider_id, safe='')}"))
        status = text_at(job, "status")
        if status is None:
            raise unreadable("a job")
        if status not in ("completed", "failed", "expired", "cancelled"):
            return None
        files = list(filter(None, (text_at(job, "error_file_id"), text_at(job, "output_file_id"))))
        if status == "failed" and not files:
            return Ended({}, _refusal(at(job, "errors", "data", 0)))
        if status == "completed" and not files:
            raise unreadable("a job with its results")
        results = {}
        for file in files:
            for row in await self._lines(f"/files/{quote(file, safe='')}/content"):
                results[text_at(row, "custom_id") or ""] = _result(row)
        return Ended(results)


def _result(row: Any) -> Result:
    if status := count_at(row, "response", "status_code"):
        return Result(status, as_text(at(row, "response", "body")))
    code = text_at(row, "error", "code")
    if code in ("batch_expired", "batch_cancelled"):
        return not_run(code.removeprefix("batch_"))
    is_passing = code in ("request_timeout", "server_error", "internal_error")
    return Result(500 if is_passing else 400, as_text({"error": at(row, "error")}))


def _refusal(error: Any) -> Failure:
    is_queue_full = text_at(error, "code") == "token_limit_exceeded"
    return failure(429 if is_queue_full else 400, as_text(error), {"error": error})
