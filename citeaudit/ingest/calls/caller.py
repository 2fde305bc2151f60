"""Works through a networked model's or a function's calls, and decides what follows a failure."""

import asyncio
import random
import time
from collections import deque
from contextlib import aclosing

from citeaudit.core.providers.failures import FATAL, TRANSIENT
from citeaudit.core.providers.wire import Failure, Reply
from citeaudit.core.stages import PlannedCall
from citeaudit.ingest.calls.pacer import Ticket
from citeaudit.ingest.calls.sender import Sender
from citeaudit.ingest.calls.worklist import Worklist

LONGEST_WAIT_S = 300  # a server that needs more is left until the next run
_LONGEST_BACKOFF_S = 60
_LIMITS_PER_RETRY = 4  # being told to wait is weaker evidence of a fault
_LOST_CALLS_IN_OUTAGE = 3
_FIRST_REJECTIONS = 3  # before any answer, these many point to a wrong setting
_LATER_REJECTIONS = 30  # afterwards, one odd pool may have all its presentations rejected
_MOST_RAISING = 0.1  # of a function's calls; more point to a fault that its owner must mend


class Caller:
    def __init__(self, work: Worklist) -> None:
        self._work = work
        self._model = work.model
        self._sender = Sender(work)
        self._answers = 0
        self._answered_at = time.monotonic()
        self._lost_calls = 0  # since the last answer
        self._rejections = 0  # since the last answer
        self._rejected: list[PlannedCall] = []
        self._is_second_pass = False
        self._raised_before = _raised_before(work)
        self._last_failure: Failure | None = None

    async def run(self) -> None:
        work = self._work
        work.guard_spending()
        async with aclosing(self._sender):
            await self._ask_all(work.queue)
            # A model that answers other calls has the right settings: a second rejection is final.
            self._is_second_pass = True
            await self._ask_all(deque(c for c in self._rejected if c.stage in work.answered_stages))
        if not work.open_count and work.answered_stages:
            work.stop = None
        elif failure := self._last_failure:
            work.stop_for(work.why_unfinished(failure, self._answers > 0), failure)

    async def _ask_all(self, queue: deque[PlannedCall]) -> None:
        async def worker() -> None:
            try:
                while queue and not self._work.is_stopped:
                    await self._ask(queue.popleft())
            except Exception:
                self._work.ledger.halt.set()
                raise

        workers = [worker() for _ in range(min(self._model.concurrency, len(queue)))]
        # Calls in flight are paid for, so they land before an error is raised.
        for error in await asyncio.gather(*workers, return_exceptions=True):
            if error:
                raise error

    async def _ask(self, call: PlannedCall) -> None:
        """Ask until the call is closed, its retries are used up or the model stops."""
        retries, answers_before = 0.0, self._answers
        while self._work.is_open(call) and not self._work.is_stopped:
            is_last = call.call_id in self._raised_before and retries >= self._model.max_retries
            is_final = self._is_second_pass or is_last
            sent = await self._sender.attempt(call, is_rejection_final=is_final)
            if sent is None:
                return
            ticket, exchange = sent
            if isinstance(exchange.result, Reply):
                self._count_answer()
                retries = 0
                continue
            failure = self._last_failure = exchange.result
            if failure.reason == "rate_limited":
                self._slow_down(ticket, failure)
                retries += 1 / _LIMITS_PER_RETRY
            elif failure.reason in TRANSIENT:
                retries += 1
            else:
                self._give_up(call, failure)
                return
            # Waiting out a server that hangs, retry after retry, would take hours.
            silence_s = time.monotonic() - self._answered_at
            is_hung = failure.reason == "timeout" and silence_s > LONGEST_WAIT_S
            if retries > self._model.max_retries or is_hung or not exchange.may_retry:
                self._lost_calls += self._answers == answers_before
                # A function may fail on one odd pool or question, and that is soon found out.
                is_lenient = self._model.is_function and silence_s < LONGEST_WAIT_S
                if self._lost_calls >= (_LATER_REJECTIONS if is_lenient else _LOST_CALLS_IN_OUTAGE):
                    self._work.stop_for("outage", failure)
                return
            if failure.reason in TRANSIENT:
                await self._back_off(failure, retries)

    def _count_answer(self) -> None:
        self._answers += 1
        self._answered_at = time.monotonic()
        self._lost_calls = self._rejections = 0
        self._work.guard_spending()

    async def _back_off(self, failure: Failure, retries: float) -> None:
        wait_s = max(failure.retry_after_s or 0, self._backoff_s(retries - 1))
        if wait_s > LONGEST_WAIT_S:
            self._work.stop_for("outage", failure)
        await self._work.sleep_until(time.monotonic() + wait_s)

    def _slow_down(self, ticket: Ticket, failure: Failure) -> None:
        pacer = self._sender.pacer
        pacer.rejected(ticket, time.monotonic(), failure.retry_after_s, self._backoff_s)
        # With the default settings, the pauses by then add up to more than a minute's window.
        is_hopeless = pacer.fruitless_pauses > self._model.max_retries + 3
        if is_hopeless or (failure.retry_after_s or 0) > LONGEST_WAIT_S:
            self._work.stop_for("rate_limited", failure)

    def _give_up(self, call: PlannedCall, failure: Failure) -> None:
        if failure.reason in FATAL:
            self._work.stop_for(failure.reason, failure)
        elif failure.reason == "request_rejected" and not self._is_second_pass:
            self._rejected.append(call)
            has_answered = call.stage in self._work.answered_stages
            # Calls rejected in an earlier run do not count again, or they would stop every run.
            self._rejections += not has_answered or self._work.states[call.call_id].attempts == 1
            if self._rejections >= (_LATER_REJECTIONS if has_answered else _FIRST_REJECTIONS):
                self._work.stop_for(failure.reason, failure)

    def _backoff_s(self, doublings: float) -> float:
        wait_s: float = min(self._model.retry_delay_s * 2**doublings, _LONGEST_BACKOFF_S)
        return wait_s * random.uniform(1, 1.25)


def _raised_before(work: Worklist) -> set[str]:
    """The few calls on which a function that answers the others raised in an earlier run.

    Its owner was told and has run it again, so an exception that outlasts the retries is final.
    """
    raised = [call for call in work.queue if work.states[call.call_id].reason == "function_error"]
    if len(raised) > max(1, _MOST_RAISING * len(work.calls)):
        return set()
    return {call.call_id for call in raised if call.stage in work.answered_stages}
