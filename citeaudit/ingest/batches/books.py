"""One model's batch jobs in the raw store and in the budget, from reservation to result."""

import asyncio
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from citeaudit.core.attempts import Intent
from citeaudit.core.providers.protocols import build_request, decode
from citeaudit.core.providers.wire import Failure, Reply
from citeaudit.core.records import now
from citeaudit.core.stages import PlannedCall
from citeaudit.ingest.batches.api import BatchApi, Result
from citeaudit.ingest.batches.jobs import Job, JobEvent, JobRow, OpenJob
from citeaudit.ingest.calls import prices, stops
from citeaudit.ingest.calls.budget import Budget
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id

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
    def __init__(self, work: Worklist, budget: Budget, jobs: list[OpenJob]) -> None:
        self._work, self._budget = work, budget
        self._model = work.model.model_copy(update={"batch": True})  # as its jobs are billed
        self.jobs = jobs
        out = {row.call_id for job in jobs for row in job.rows.values()}
        self.queue = deque(call for call in work.queue if call.call_id not in out)
        for job in jobs:
            for row in job.rows.values():
                budget.reopen(row.reserved_usd)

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
            reserved = self._work.worst_case_usd(prompt, len(line))
            if not await self._reserve(reserved, may_wait=not draft.rows and not self.jobs):
                break
            if request.settings not in draft.settings:
                draft.settings.append(request.settings)
            draft.protocol, draft.path = request.protocol, request.path
            draft.lines.append(line)
            draft.rows.append(
                JobRow(
                    attempt_id=row_id,
                    call_id=self.queue.popleft().call_id,
                    reserved_usd=reserved,
                    settings_index=draft.settings.index(request.settings),
                )
            )
            await asyncio.sleep(0)  # other models' calls are in flight
        return draft

    def open(self, draft: Draft) -> OpenJob | None:
        """Put the job on the disk, and then its cost. None if that failed."""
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
        ledger = self._work.ledger
        if not (ledger.keep("batch_jobs", job) and ledger.keep("intents", *_intents(job))):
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
        if self._work.ledger.keep("batch_events", event):
            self._work.ledger.keep("intents", *_intents(job.job, is_withdrawn=True))
        self.jobs.remove(job)
        self.put_back(list(job.rows.values()))

    def put_back(self, rows: list[JobRow]) -> None:
        for row in reversed(rows):
            self._budget.settle(row.reserved_usd, 0)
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
                self._budget.settle(row.reserved_usd, None)

    async def _reserve(self, amount_usd: float, *, may_wait: bool) -> bool:
        """Waiting for room that our own rows hold would be waiting for ever."""
        if not may_wait:
            return self._budget.reserve_now(amount_usd)
        if not (has_room := await self._budget.reserve(amount_usd)):
            self._work.stop = stops.budget_stop(self._model, self._budget, amount_usd)
        return has_room

    def _record(self, job: Job, row: JobRow, result: Result) -> tuple[PlannedCall, Reply | Failure]:
        work, call = self._work, self._work.calls[row.call_id]
        outcome: Reply | Failure = Failure(result.reason or "", result.body)
        if result.http_status:
            outcome = decode(job.protocol, result.http_status, result.body)
        if isinstance(outcome, Reply):
            cost = prices.cost_usd(self._model, outcome.usage, job.at)
        else:
            is_unknown = result is _MISSING or result.http_status == 200 or not work.has_price
            cost = None if is_unknown else 0.0
        self._budget.settle(row.reserved_usd, cost)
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
            cost_usd=cost,
        )
        return call, outcome


def _intents(job: Job, *, is_withdrawn: bool = False) -> list[Intent]:
    """An attempt's latest intent is the one that counts."""
    return [
        Intent(
            attempt_id=row.attempt_id,
            call_id=row.call_id,
            model_name=job.model_name,
            at=now(),
            reserved_usd=0 if is_withdrawn else row.reserved_usd,
        )
        for row in job.rows
        if row.reserved_usd
    ]
