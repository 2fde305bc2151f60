"""Works through one networked model's calls, and decides what follows each failure."""

import asyncio
import random
import time
from collections import Counter, deque
from contextlib import aclosing

import orjson

from citeaudit.core.assessment import assess_reply
from citeaudit.core.attempts import Intent
from citeaudit.core.providers.failures import PERMANENT, TRANSIENT
from citeaudit.core.providers.protocols import build_request
from citeaudit.core.providers.wire import Failure, Reply
from citeaudit.core.records import now
from citeaudit.core.stages import PlannedCall
from citeaudit.ingest.calls import prices, stops
from citeaudit.ingest.calls.endpoint import Endpoint, Exchange
from citeaudit.ingest.calls.ledger import Budget
from citeaudit.ingest.calls.pacer import Pacer, Ticket
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id

LONGEST_WAIT_S = 300  # a server that asks for more is left until the next run
_LONGEST_BACKOFF_S = 60
_LIMITS_PER_RETRY = 4  # being told to wait is weaker evidence of a fault
_LOST_CALLS_IN_OUTAGE = 3
_FIRST_REJECTIONS = 3  # before any answer, these many point to a wrong setting
_LATER_REJECTIONS = 30  # afterwards, one odd pool may have all its presentations rejected
_FEWEST_JUDGED = 20
_FATAL = ("quota", "key_rejected", "model_not_found", "redirected")
_NEVER_BILLED = ("unreachable", "rate_limited", "request_rejected", *_FATAL, *PERMANENT)


class Caller:
    def __init__(self, work: Worklist, budget: Budget) -> None:
        self._work = work
        self._model = work.model
        self._budget = budget
        self._endpoint = Endpoint(work.model)
        self._pacer = Pacer(work.model.requests_per_minute, work.model.tokens_per_minute)
        self._turn = asyncio.Lock()
        self._is_guarded = work.model.stop_if_mostly_invalid and prices.may_cost_money(work.model)
        self._has_price = prices.price_of(work.model) is not None
        self._dearest_usd = 0.0
        self._answers = 0
        self._lost_calls = 0  # since the last answer
        self._rejections = 0  # since the last answer
        self._rejected: list[PlannedCall] = []
        self._is_second_pass = False
        self._last_failure: Failure | None = None

    async def run(self) -> None:
        work = self._work
        self._guard_spending()
        async with aclosing(self._endpoint):
            await self._ask_all(work.queue)
            # A model that answers other calls has the right settings: a second rejection is final.
            self._is_second_pass = True
            await self._ask_all(deque(c for c in self._rejected if c.stage in work.answered_stages))
        if failure := self._last_failure:
            if work.open_count and failure.reason == "request_rejected":
                self._stop("request_rejected", failure)
            elif work.open_count:
                self._stop(
                    "outage" if self._lost_calls > self._answers else "retries_exhausted", failure
                )
            elif not work.answered_stages:
                self._stop("no_answer", failure)
        if not work.open_count and work.answered_stages:
            work.stop = None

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
        while self._work.is_open(call) and (sent := await self._attempt(call)):
            ticket, exchange = sent
            failure = exchange.result
            if isinstance(failure, Reply):
                self._answers += 1
                retries = self._lost_calls = self._rejections = 0
                self._guard_spending()
                continue
            self._last_failure = failure
            if failure.reason == "rate_limited":
                self._slow_down(ticket, failure)
                retries += 1 / _LIMITS_PER_RETRY
            elif failure.reason in TRANSIENT:
                retries += 1
            else:
                self._give_up(call, failure)
                return
            if retries > self._model.max_retries or not exchange.may_retry:
                self._lost_calls += self._answers == answers_before
                if self._lost_calls >= _LOST_CALLS_IN_OUTAGE:
                    self._stop("outage", failure)
                return
            if (failure.retry_after_s or 0) > LONGEST_WAIT_S:
                self._stop("outage", failure)
            elif failure.reason != "rate_limited":
                wait_s = max(failure.retry_after_s or 0, self._backoff_s(retries - 1))
                await self._sleep_until(time.monotonic() + wait_s)

    async def _attempt(self, call: PlannedCall) -> tuple[Ticket, Exchange] | None:
        """Send one request and record it; None if the model stopped first."""
        work, model = self._work, self._model
        prompt = work.prompt(call)
        request = build_request(model, prompt)
        payload = orjson.dumps(request.body)
        # Some providers bill reasoning beyond the token cap, and then experience is the guide.
        reserved = max(
            prices.worst_case_usd(model, len(payload), prompt.web_search), self._dearest_usd
        )
        if not await self._budget.reserve(reserved):
            cap, used = self._budget.cap_usd or 0, self._budget.committed_usd
            work.stop = work.stop or stops.budget_stop(model, cap, used, reserved)
            return None
        ticket = await self._wait_for_turn(prices.estimate_tokens(prompt.text) + model.max_tokens)
        attempt_id, started_at = new_attempt_id(), now()
        intent = Intent(
            attempt_id=attempt_id,
            call_id=call.call_id,
            model_name=model.name,
            at=started_at,
            reserved_usd=reserved,
        )
        if work.is_stopped or (reserved and not work.ledger.intend(intent)):
            self._budget.settle(reserved, 0)
            return None
        cost = None
        try:
            exchange = await self._endpoint.send(request, payload)
            result = exchange.result
            if isinstance(result, Reply):
                cost = prices.cost_usd(model, result.usage, started_at)
                self._dearest_usd = max(self._dearest_usd, cost or 0)
            elif self._has_price and not _may_be_billed(result, exchange.http_status):
                cost = 0.0
            assessment = assess_reply(result, work.stages[call.stage], call.item_id)
            is_rejected_again = assessment.reason == "request_rejected" and self._is_second_pass
            work.record(
                call,
                assessment,
                attempt_id=attempt_id,
                started_at=started_at,
                duration_s=round(time.monotonic() - ticket.sent_at, 4),
                protocol=request.protocol,
                settings=request.settings,
                http_status=exchange.http_status,
                body=exchange.body,
                transport_error=None if exchange.http_status else assessment.reason,
                is_final=assessment.reason in PERMANENT or is_rejected_again,
                cost_usd=cost,
            )
        finally:
            self._budget.settle(reserved, cost)
        return ticket, exchange

    async def _wait_for_turn(self, tokens: int) -> Ticket:
        async with self._turn:
            while time.monotonic() < self._pacer.next_at and not self._work.is_stopped:
                await self._sleep_until(self._pacer.next_at)
            return self._pacer.send(time.monotonic(), tokens)

    async def _sleep_until(self, moment: float) -> None:
        while (left := moment - time.monotonic()) > 0 and not self._work.is_stopped:
            await asyncio.sleep(min(left, 0.1))

    def _slow_down(self, ticket: Ticket, failure: Failure) -> None:
        pause_s = failure.retry_after_s
        if pause_s is None:
            pause_s = self._backoff_s(self._pacer.fruitless_pauses)
        self._pacer.rejected(ticket, time.monotonic(), pause_s)
        # With the default settings, the pauses by then add up to more than a minute's window.
        if pause_s > LONGEST_WAIT_S or self._pacer.fruitless_pauses > self._model.max_retries + 3:
            self._stop("rate_limited", failure)

    def _give_up(self, call: PlannedCall, failure: Failure) -> None:
        if failure.reason in _FATAL:
            self._stop(failure.reason, failure)
        elif failure.reason == "request_rejected" and not self._is_second_pass:
            self._rejected.append(call)
            has_answered = call.stage in self._work.answered_stages
            self._rejections += not has_answered or self._work.states[call.call_id].attempts == 1
            if self._rejections >= (_LATER_REJECTIONS if has_answered else _FIRST_REJECTIONS):
                self._stop(failure.reason, failure)

    def _guard_spending(self) -> None:
        work = self._work
        invalid, valid = work.closed["invalid"], work.closed["valid"]
        is_mostly_invalid = invalid > valid and invalid + valid >= _FEWEST_JUDGED
        if self._is_guarded and is_mostly_invalid and not work.stop:
            reasons = Counter(str(s.reason) for s in work.states.values() if s.status == "invalid")
            [(commonest, _)] = reasons.most_common(1)
            work.stop = stops.invalid_stop(self._model, invalid, invalid + valid, commonest)

    def _backoff_s(self, doublings: float) -> float:
        wait_s: float = min(self._model.retry_delay_s * 2**doublings, _LONGEST_BACKOFF_S)
        return wait_s * random.uniform(1, 1.25)

    def _stop(self, reason: str, failure: Failure) -> None:
        if not self._work.is_stopped:
            self._work.stop = stops.failure_stop(self._model, reason, failure)


def _may_be_billed(failure: Failure, http_status: int | None) -> bool:
    """Whether the model may have done the work although no answer reached us."""
    return failure.reason not in _NEVER_BILLED and (http_status or 200) in (200, 504, 524)
