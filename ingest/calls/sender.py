"""One attempt from end to end: reserve its cost, wait for its turn, send it and record it."""

import asyncio
import time
from datetime import datetime

import orjson

from citeaudit.core.assessment import Assessment, assess_reply
from citeaudit.core.attempts import Intent
from citeaudit.core.providers.failures import PERMANENT
from citeaudit.core.providers.protocols import build_request
from citeaudit.core.providers.wire import Reply
from citeaudit.core.records import now
from citeaudit.core.stages import PlannedCall
from citeaudit.ingest.calls import prices, stops
from citeaudit.ingest.calls.budget import Budget
from citeaudit.ingest.calls.endpoint import Endpoint, Exchange
from citeaudit.ingest.calls.pacer import Pacer, Ticket
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id

# After these the model may have done the work, although no answer reached us.
_PERHAPS_BILLED = ("timeout", "connection_lost", "reply_too_large", "unreadable_reply")
_PERHAPS_BILLED_STATUSES = (200, 504, 524)  # of a server error


class Sender:
    def __init__(self, work: Worklist, budget: Budget) -> None:
        self.pacer = Pacer(work.model.requests_per_minute, work.model.tokens_per_minute)
        self._work = work
        self._model = work.model
        self._budget = budget
        self._endpoint = Endpoint(work.model)
        self._turn = asyncio.Lock()
        self._dearest_usd = 0.0

    async def aclose(self) -> None:
        await self._endpoint.aclose()

    async def attempt(
        self, call: PlannedCall, *, is_rejection_final: bool
    ) -> tuple[Ticket, Exchange] | None:
        """None if the model stopped before the request went out."""
        work, model = self._work, self._model
        prompt = work.prompt(call)
        request = build_request(model, prompt)
        payload = orjson.dumps(request.body)
        # Some providers bill reasoning beyond the token cap, and then experience is the guide.
        worst = prices.worst_case_usd(model, len(payload), prompt.web_search)
        reserved = max(worst, self._dearest_usd)
        if not await self._budget.reserve(reserved):
            work.stop = work.stop or stops.budget_stop(model, self._budget, reserved)
            return None
        ticket = await self._wait_for_turn(prices.estimate_tokens(prompt.text) + model.max_tokens)
        intent = Intent(
            attempt_id=new_attempt_id(),
            call_id=call.call_id,
            model_name=model.name,
            at=now(),
            reserved_usd=reserved,
        )
        if work.is_stopped or (reserved and not work.ledger.intend(intent)):
            self._budget.settle(reserved, 0)
            return None

        exchange = await self._endpoint.send(request, payload)
        cost = self._cost_usd(exchange, intent.at)
        self._dearest_usd = max(self._dearest_usd, cost or 0)
        self._budget.settle(reserved, cost)
        # The reply is paid for, so it is kept even if the stage's reader raises an error.
        assessment = Assessment("invalid", "not_read")
        try:
            assessment = assess_reply(exchange.result, work.stages[call.stage], call.item_id)
        finally:
            reason = assessment.reason
            work.record(
                call,
                assessment,
                attempt_id=intent.attempt_id,
                started_at=intent.at,
                duration_s=round(time.monotonic() - ticket.sent_at, 4),
                protocol=request.protocol,
                settings=request.settings,
                http_status=exchange.http_status,
                body=exchange.body,
                transport_error=None if exchange.http_status else reason,
                is_final=reason in PERMANENT
                or (is_rejection_final and reason == "request_rejected"),
                cost_usd=cost,
            )
        return ticket, exchange

    async def sleep_until(self, moment: float) -> None:
        """Wakes early if the model stops."""
        while (left := moment - time.monotonic()) > 0 and not self._work.is_stopped:
            await asyncio.sleep(min(left, 0.1))

    async def _wait_for_turn(self, tokens: int) -> Ticket:
        async with self._turn:
            while time.monotonic() < self.pacer.next_at and not self._work.is_stopped:
                await self.sleep_until(self.pacer.next_at)
            return self.pacer.send(time.monotonic(), tokens)

    def _cost_usd(self, exchange: Exchange, at: datetime) -> float | None:
        result = exchange.result
        if isinstance(result, Reply):
            return prices.cost_usd(self._model, result.usage, at)
        is_unknown = result.reason in _PERHAPS_BILLED or (
            result.reason == "server_error" and exchange.http_status in _PERHAPS_BILLED_STATUSES
        )
        return None if is_unknown or not self._work.has_price else 0.0
