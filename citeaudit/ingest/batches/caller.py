"""Works through one model's calls in batch jobs: sends them, waits, and asks again."""

import time
from collections import Counter, deque
from contextlib import aclosing
from datetime import timedelta

from citeaudit.core.providers.failures import FATAL
from citeaudit.core.providers.wire import Failure, Reply
from citeaudit.core.records import now
from citeaudit.ingest.batches.anthropic import AnthropicBatches
from citeaudit.ingest.batches.api import BatchApi, Ended, InDoubtError
from citeaudit.ingest.batches.books import Books, Draft
from citeaudit.ingest.batches.gemini import GeminiBatches
from citeaudit.ingest.batches.openai import OpenAiBatches
from citeaudit.ingest.calls import stops
from citeaudit.ingest.calls.caller import Caller
from citeaudit.ingest.calls.endpoint import Endpoint, RequestError
from citeaudit.ingest.calls.worklist import Worklist
from citeaudit.warehouse.jobs import OpenJob

APIS: dict[str, type[BatchApi]] = {
    "openai": OpenAiBatches,
    "anthropic": AnthropicBatches,
    "gemini": GeminiBatches,
}
TRIAL_CALLS = 100  # a paid model's first job, which shows whether its answers are of use
_LONGEST_POLL_S = 60
_LISTING_DELAY_S = 60  # allowed between a job's arrival and its showing in the provider's list
_RESULTS_KEPT = timedelta(days=45)  # no provider keeps them longer


class BatchCaller:
    def __init__(self, work: Worklist, jobs: list[OpenJob]) -> None:
        self._work, self._model = work, work.model
        self._books = Books(work, jobs)
        self._queue_limit = len(work.calls)  # calls that the provider lets us have out at once
        self._refusals = 0  # of whole jobs, since the last that ran
        self._failures: Counter[str] = Counter()  # by call, in this run
        self._last_failure: Failure | None = None
        self._poll_failure: Failure | None = None
        self._pause_s = self._model.retry_delay_s
        self._not_before = 0.0  # the provider has asked us to wait

    async def run(self) -> None:
        work, books = self._work, self._books
        try:
            async with aclosing(Endpoint(self._model)) as endpoint:
                await self._work_through(APIS[self._model.provider](self._model, endpoint))
        except Exception:
            work.ledger.halt.set()
            raise
        finally:
            books.leave()
        if work.ledger.halt.is_set():
            return
        if books.jobs:
            unsure = sum(job.provider_id is None for job in books.jobs)
            work.stop = stops.pending_stop(self._model, books.calls_out, unsure, self._poll_failure)
        elif not work.open_count and work.answered_stages:
            work.stop = None
        elif not self._model.batch and not work.stop:  # the study has turned batches off since
            work.queue = deque(filter(work.is_open, work.queue))
            await Caller(work).run()
        elif failure := self._last_failure:
            work.stop_for(work.why_unfinished(failure, bool(work.answered_stages)), failure)

    async def _work_through(self, api: BatchApi) -> None:
        """A model that has stopped sends nothing more, but collects what is paid for."""
        work, books = self._work, self._books
        deadline = time.monotonic() + self._model.batch_wait_minutes * 60
        while not work.ledger.halt.is_set():
            await self._check_jobs(api)
            work.guard_spending()
            await self._send_jobs(api)
            has_more = books.queue and self._model.batch and not work.stop
            is_locked_out = self._poll_failure and self._poll_failure.reason in FATAL
            if not (books.jobs or has_more) or is_locked_out or time.monotonic() >= deadline:
                return
            wake_at = max(time.monotonic() + self._pause_s, self._not_before)
            await work.ledger.sleep_until(min(wake_at, deadline))
            self._pause_s = min(2 * self._pause_s, _LONGEST_POLL_S)

    async def _send_jobs(self, api: BatchApi) -> None:
        work, books = self._work, self._books
        while self._model.batch and not work.is_stopped:
            if any(job.provider_id is None for job in books.jobs):
                return
            limit = min(self._queue_limit, TRIAL_CALLS) if work.is_on_trial else self._queue_limit
            draft = await books.draft(api, limit - books.calls_out)
            if not draft.rows or not await self._send(api, draft):
                return

    async def _send(self, api: BatchApi, draft: Draft) -> bool:
        books = self._books
        job: OpenJob | None = None
        try:
            start = await api.prepare(draft.job_id, draft.path, draft.lines)
            job = None if self._work.is_stopped else books.open(draft)
            if job:
                books.accept(job, await api.start(*start))
            return job is not None
        except RequestError as error:
            was_refused = error.failure.reason == "unreachable" or (
                300 <= (error.http_status or 0) < 500 and error.failure.reason != "server_error"
            )
            # After any other failure the job may exist, and is looked for before all else.
            if job and was_refused:
                books.drop(job, error.failure.message)
            self._refused(error.failure, len(draft.rows))
            return False
        finally:
            if job is None:
                books.put_back(draft.rows)

    async def _check_jobs(self, api: BatchApi) -> None:
        """A failed poll says nothing of the job, so it is repeated and counts against no call."""
        self._poll_failure = None
        for job in list(self._books.jobs):
            try:
                ended = await self._check(api, job)
            except InDoubtError:
                continue
            except RequestError as error:
                if error.http_status in (404, 410) and now() - job.job.at > _RESULTS_KEPT:
                    ended = Ended({})
                else:
                    self._poll_failure = error.failure
                    self._not_before = time.monotonic() + (error.failure.retry_after_s or 0)
                    continue
            if ended:
                await self._finish(job, ended)

    async def _check(self, api: BatchApi, job: OpenJob) -> Ended | None:
        if job.provider_id is None:
            is_late = (now() - job.job.at).total_seconds() > (
                self._model.timeout_s + _LISTING_DELAY_S
            )
            if found := await api.find(job.job):
                self._books.accept(job, found)
            elif is_late:
                self._books.drop(job, "The provider does not list it.")
        return await api.poll(job.provider_id) if job.provider_id else None

    async def _finish(self, job: OpenJob, ended: Ended) -> None:
        work, books = self._work, self._books
        if ended.refusal:
            books.drop(job, ended.refusal.message)
            self._refused(ended.refusal, len(job.rows))
            return
        self._refusals = 0
        self._pause_s = self._model.retry_delay_s
        for call, outcome in await books.close(job, ended.results):
            if not isinstance(outcome, Reply):
                self._last_failure = outcome
                self._failures[call.call_id] += 1
                is_setting_wrong = (
                    outcome.reason == "request_rejected" and call.stage not in work.answered_stages
                )
                if outcome.reason in FATAL or is_setting_wrong:
                    work.stop_for(outcome.reason, outcome)
            if work.is_open(call) and self._failures[call.call_id] <= self._model.max_retries:
                books.queue.append(call)

    def _refused(self, failure: Failure, rows: int) -> None:
        self._last_failure = failure
        self._not_before = time.monotonic() + (failure.retry_after_s or 0)
        if failure.reason == "rate_limited" and (self._books.jobs or rows > 1):
            # Providers limit what an account may have queued, and do not say to how much.
            self._queue_limit = self._books.calls_out or rows // 2
            return
        self._refusals += 1
        if failure.reason in FATAL or failure.reason == "request_rejected":
            self._work.stop_for(failure.reason, failure)
        elif self._refusals > self._model.max_retries:
            self._work.stop_for(self._work.why_unfinished(failure, has_answered=False), failure)
