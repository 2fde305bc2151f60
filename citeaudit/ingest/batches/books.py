"""One model's batch jobs in the raw store and in the budget, from reservation to result."""

import asyncio
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from citeaudit.core import prices
from citeaudit.core.providers.protocols import build_request, decode
from citeaudit.core.providers.wire import Failure, Reply, Usage
from citeaudit.core.records import now
from citeaudit.core.stages import PlannedCall
from citeaudit.ingest.batches.api import BatchApi, Result
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id
from citeaudit.warehouse.jobs import Job, JobEvent, JobRow, OpenJob

_ENVELOPE_BYTES = 2000  # what a job has besides its rows
_MISSING = Result(None, "The batch job ended with no result for this call.", "batch_row_missing")


@dataclass
class Draft:
    """A job being put together. The budget holds its rows' worst cases."""

    job_id: str = field(default_factory=new_attempt_id)
    protocol: str = ""
    path: str = ""
    settings: list[dict[str, Any]] = field(default_factory=list)
    rows: list[JobRow] = field(default_factory=list)
    lines: list[bytes] = field(default_factory=list)


class Books:
    def __init__(self, work: Worklist, jobs: list[OpenJob]) -> None:
        self._work, self._model, self._account = work, work.model, work.account
        self.jobs = jobs
        out = {row.call_id for job in jobs for row in job.rows.values()}
        self.queue = deque(call for call in work.queue if call.call_id not in out)
        for job in jobs:
            for row in job.rows.values():
                self._account.reopen(row.attempt_id)

    @property
    def calls_out(self) -> int:
        return sum(len(job.rows) for job in self.jobs)

    async def draft(self, api: BatchApi, most_rows: int) -> Draft:
        """Take from the queue what fits in one job and in the budget."""
        draft, size = Draft(), _ENVELOPE_BYTES
        while self.queue and len(draft.rows) < min(most_rows, api.max_rows):
            prompt = self._work.prompt(self.queue[0])
            request, row_id = build_request(self._model, prompt), new_attempt_id()
            line = api.row(row_id, request)
            size += len(line) + 1
            if draft.rows and (size > api.max_bytes or request.path != draft.path):
                break
            most = prices.most_usage(self._model, len(line), request.may_search)
            reserved = self._account.worst_case(most, is_batch=True)
            # Waiting for room that our own rows hold would be waiting for ever.
            if not await self._work.reserve(
                row_id, reserved, may_wait=not (draft.rows or self.jobs)
            ):
                break
            if request.settings not in draft.settings:
                draft.settings.append(request.settings)
            draft.protocol, draft.path = request.protocol, request.path
            draft.lines.append(line)
            draft.rows.append(
                JobRow(
                    attempt_id=row_id,
                    call_id=self.queue.popleft().call_id,
                    reserved_usd=self._account.in_dollars(reserved),
                    most=most,
                    settings_index=draft.settings.index(request.settings),
                )
            )
            await asyncio.sleep(0)  # other models' calls are in flight
        return draft

    def open(self, draft: Draft) -> OpenJob | None:
        """Put the job on the disk. None if that failed."""
        job = Job(
            job_id=draft.job_id,
            model_name=self._model.name,
            at=now(),
            address=self._model.address,
            protocol=draft.protocol,
            settings_id=self._work.settings_id,
            settings=tuple(draft.settings),
            rows=tuple(draft.rows),
        )
        if not self._work.ledger.keep("batch_jobs", job):
            return None
        self.jobs.append(OpenJob(job, {row.attempt_id: row for row in job.rows}))
        return self.jobs[-1]

    def accept(self, job: OpenJob, provider_id: str) -> None:
        job.provider_id = provider_id
        event = JobEvent(job_id=job.job.job_id, at=now(), event="accepted", provider_id=provider_id)
        self._work.ledger.keep("batch_events", event)

    def drop(self, job: OpenJob, why: str) -> None:
        """The provider did none of it, so its calls count as never asked."""
        event = JobEvent(job_id=job.job.job_id, at=now(), event="dropped", message=why)
        self._work.ledger.keep("batch_events", event)
        self.jobs.remove(job)
        self.put_back(list(job.rows.values()))

    def put_back(self, rows: list[JobRow]) -> None:
        for row in reversed(rows):
            self._account.budget.settle(row.attempt_id, 0)
            self.queue.appendleft(self._work.calls[row.call_id])

    async def close(
        self, job: OpenJob, results: dict[str, Result]
    ) -> list[tuple[PlannedCall, Reply | Failure]]:
        """Record an attempt for each row. Answers go first: they show that the settings work."""
        found = {row_id: results.get(row_id, _MISSING) for row_id in job.rows}
        outcomes = []
        for row_id in sorted(found, key=lambda row_id: found[row_id].http_status != 200):
            outcomes.append(self._record(job.job, job.rows.pop(row_id), found[row_id]))
            await asyncio.sleep(0)
        self.jobs.remove(job)
        return outcomes

    def leave(self) -> None:
        """The jobs go on without this run, and their worst case stands until one collects them."""
        for job in self.jobs:
            for row in job.rows.values():
                self._account.leave(row.attempt_id)

    def _record(self, job: Job, row: JobRow, result: Result) -> tuple[PlannedCall, Reply | Failure]:
        work, call = self._work, self._work.calls[row.call_id]
        outcome: Reply | Failure = Failure(result.reason or "", result.body)
        if result.http_status:
            outcome = decode(job.protocol, result.http_status, result.body)
        self._account.charge(
            row.attempt_id,
            job.at,
            row.most or Usage(1, 1),
            outcome,
            result.http_status,
            is_batch=True,
        )
        # A model that answers other calls has the right settings: a second rejection is final.
        was_rejected = work.states[call.call_id].reason == "request_rejected"
        work.record(
            call,
            outcome,
            is_rejection_final=was_rejected and call.stage in work.answered_stages,
            attempt_id=row.attempt_id,
            started_at=job.at,
            duration_s=round((now() - job.at).total_seconds(), 4),
            protocol=job.protocol,
            settings=job.settings[row.settings_index],
            http_status=result.http_status,
            body=result.body,
            transport_error=result.reason,
        )
        return call, outcome
