"""The stand-in provider, with the batch APIs of OpenAI, Anthropic and Gemini."""

import random
import time
from dataclasses import dataclass, field

import orjson
from aiohttp import web

from tests.standins import provider_lists
from tests.standins.provider import DROP, Canned, Provider, error, respond, understand

MISSING = "leave the row out of the results"
EXPIRED = "let the job expire before the row is reached"

_ANTHROPIC_ERRORS = {400: "invalid_request_error", 404: "not_found_error", 500: "api_error"}
_GRPC_CODES = {400: 3, 404: 5, 500: 13}


@dataclass
class BatchJob:
    id: str
    provider: str
    path: str  # that a direct call would take
    rows: dict  # request bodies by id
    label: object
    size: int  # bytes
    created: float = field(default_factory=time.time)
    refusal: dict | None = None
    results: list | None = None  # pairs of a row's id and a Canned or EXPIRED, once it has ended


class BatchProvider(Provider):
    """Jobs end when first polled, unless `is_holding`. Results come shuffled.

    `row_fault` maps a prompt to an `error`, MISSING, EXPIRED or None. `start_fault`, `reply_fault`
    (once the job exists) and `poll_fault` map a request to a `Canned`, DROP or None.
    `refuse` maps a job to the error with which OpenAI or Gemini fails it as a whole, or None.
    """

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.jobs, self.files = [], {}
        self.is_holding = False
        self.row_fault = self.refuse = lambda _: None
        self.start_fault = self.reply_fault = self.poll_fault = lambda _: None

    @property
    def rows_taken(self):
        return sum(len(job.rows) for job in self.jobs if not job.refusal)

    def _route(self, router):
        router.add_post("/v1/files", self._upload)
        router.add_get("/v1/files/{id}/content", self._faulty(self._download))
        router.add_get("/v1/messages/batches/{id}/results", self._faulty(self._anthropic_results))
        router.add_post("/v1/models/{model}:batchGenerateContent", self._create)
        for path in ("/v1/batches", "/v1/messages/batches"):
            router.add_post(path, self._create)
            router.add_get(path, self._faulty(self._list))
            router.add_get(path + "/{id}", self._faulty(self._poll))
        super()._route(router)

    def _faulty(self, handler):
        async def handle(request):
            failed = _met(request, self.poll_fault(request))
            return handler(request) if failed is None else failed

        return handle

    async def _upload(self, request):
        form = await request.post()
        file_id = f"file-{len(self.files)}"
        self.files[file_id] = form["file"].file.read()
        facts = {"bytes": len(self.files[file_id]), "created_at": 1, "status": "processed"}
        names = {"id": file_id, "filename": form["file"].filename, "purpose": form["purpose"]}
        return web.json_response({"object": "file"} | facts | names)

    async def _create(self, request):
        payload = await request.read()
        if (refusal := _met(request, self.start_fault(request))) is not None:
            return refusal
        body, provider = orjson.loads(payload), provider_lists.dialect(request)
        if provider == "openai":
            payload = self.files[body["input_file_id"]]
            lines = [orjson.loads(line) for line in payload.splitlines()]
            if any((line["method"], line["url"]) != ("POST", body["endpoint"]) for line in lines):
                return respond(error(400, "A line's URL does not match the batch's endpoint."))
            rows = {line["custom_id"]: line["body"] for line in lines}
            path, label = body["endpoint"], body.get("metadata")
        elif provider == "anthropic":
            rows = {row["custom_id"]: row["params"] for row in body["requests"]}
            path, label = "/v1/messages", None
        else:
            inline = body["batch"]["inputConfig"]["requests"]["requests"]
            rows = {row["metadata"]["key"]: row["request"] for row in inline}
            path = request.path.replace("batchGenerate", "generate")
            label = body["batch"]["displayName"]
        job = BatchJob(f"job{len(self.jobs)}", provider, path, rows, label, len(payload))
        job.refusal = self.refuse(job)
        self.jobs.append(job)
        lost = _met(request, self.reply_fault(request))
        return web.json_response(self._described(job)) if lost is None else lost

    def _list(self, request):
        provider = provider_lists.dialect(request)
        own = [self._described(job) for job in self.jobs[::-1] if job.provider == provider]
        return web.json_response(provider_lists.page(request, own, "operations"))

    def _poll(self, request):
        job = self._job(request)
        if job.results is None and not self.is_holding:
            job.results = [] if job.refusal else list(self._run(job))
            random.Random(0).shuffle(job.results)
        return web.json_response(self._described(job))

    def _run(self, job):
        for row_id, body in job.rows.items():
            fault = self.row_fault(understand(job.path, body)[2])
            if fault != MISSING:
                yield row_id, fault or self._reply(job.path, body)

    def _job(self, request):
        for job in self.jobs:
            if job.id == request.match_info["id"]:
                return job
        raise web.HTTPNotFound

    def _download(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    def _anthropic_results(self, request):
        return web.Response(body=_jsonl(_anthropic_row(*row) for row in self._job(request).results))

    def _described(self, job):
        describe = {"openai": self._openai, "anthropic": self._anthropic, "gemini": _gemini}
        return describe[job.provider](job)

    def _openai(self, job):
        described = {
            "id": job.id,
            "object": "batch",
            "endpoint": job.path,
            "input_file_id": "file-0",
            "completion_window": "24h",
            "created_at": int(job.created),
            "metadata": job.label,
            "status": "in_progress" if job.results is None else "completed",
        }
        if job.refusal and job.results is not None:
            return described | {"status": "failed", "errors": {"data": [job.refusal]}}
        for name, is_good in (("output_file_id", True), ("error_file_id", False)):
            rows = [row for row in job.results or () if _is_good(row[1]) == is_good]
            described[name] = f"{job.id}-{name}" if rows else None
            self.files[f"{job.id}-{name}"] = _jsonl(_openai_row(*row) for row in rows)
        return described

    def _anthropic(self, job):
        has_ended = job.results is not None
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        return {
            "id": job.id,
            "type": "message_batch",
            "created_at": provider_lists.stamp(job.created),
            "expires_at": provider_lists.stamp(job.created + 86_400),
            "processing_status": "ended" if has_ended else "in_progress",
            "request_counts": counts | {"succeeded" if has_ended else "processing": len(job.rows)},
            "results_url": f"{self.url}/messages/batches/{job.id}/results" if has_ended else None,
        }


def _gemini(job):
    metadata = {"displayName": job.label, "state": "BATCH_STATE_RUNNING"}
    described = {"name": f"batches/{job.id}", "metadata": metadata}
    if job.results is None:
        return described
    if job.refusal:
        metadata["state"] = "BATCH_STATE_FAILED"
        return described | {"done": True, "error": job.refusal}
    rows = [_gemini_row(*row) for row in job.results]
    metadata["state"] = "BATCH_STATE_SUCCEEDED"
    metadata["output"] = {"inlinedResponses": {"inlinedResponses": rows}}
    return described | {"done": True}


def _openai_row(row_id, result):
    if result == EXPIRED:
        expired = {"code": "batch_expired", "message": "The completion window expired."}
        return {"custom_id": row_id, "response": None, "error": expired}
    response = {"status_code": result.status, "body": result.body}
    return {"custom_id": row_id, "response": response, "error": None}


def _anthropic_row(row_id, result):
    if result == EXPIRED:
        return {"custom_id": row_id, "result": {"type": "expired"}}
    if _is_good(result):
        return {"custom_id": row_id, "result": {"type": "succeeded", "message": result.body}}
    inner = result.body["error"] | {"type": _ANTHROPIC_ERRORS[result.status]}
    errored = {"type": "errored", "error": {"type": "error", "error": inner}}
    return {"custom_id": row_id, "result": errored}


def _gemini_row(row_id, result):
    if _is_good(result):
        return {"metadata": {"key": row_id}, "response": result.body}
    inner = result.body["error"] | {"code": _GRPC_CODES[result.status]}
    return {"metadata": {"key": row_id}, "error": inner}


def _is_good(result):
    return isinstance(result, Canned) and result.status == 200


def _jsonl(rows):
    return b"".join(orjson.dumps(row) + b"\n" for row in rows)


def _met(request, fault):
    if fault == DROP:
        request.transport.abort()
        return web.Response()
    return None if fault is None else respond(fault)
