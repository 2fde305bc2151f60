"""One attempt from end to end: reserve its cost, wait for its turn, send it and record it."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime

import orjson

from citeaudit.core.attempts import Intent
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
        model = work.model
        self.pacer = Pacer(work.open_count, model.requests_per_minute, model.tokens_per_minute)
        self._work = work
        self._model = model
        self._budget = budget
        self._endpoint = Endpoint(model)
        self._turn = asyncio.Lock()
        self._reply_came = asyncio.Event()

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
        reserved = work.worst_case_usd(prompt, len(payload))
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
        self.pacer.returned(ticket)
        self._reply_came.set()
        result, cost = exchange.result, self._cost_usd(exchange, intent.at)
        self._budget.settle(reserved, cost)
        work.record(
            call,
            result,
            is_rejection_final=is_rejection_final,
            prompt_characters=len(prompt.text),
            attempt_id=intent.attempt_id,
            started_at=intent.at,
            duration_s=round(time.monotonic() - ticket.sent_at, 4),
            protocol=request.protocol,
            settings=request.settings,
            http_status=exchange.http_status,
            body=exchange.body,
            transport_error=exchange.transport_error,
            cost_usd=cost,
        )
        return ticket, exchange

    async def _wait_for_turn(self, tokens: int) -> Ticket:
        async with self._turn:
            while (left := self.pacer.next_at - time.monotonic()) > 0 and not self._work.is_stopped:
                self._reply_came.clear()  # a reply may bring the turn forward
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, 0.1)):
                        await self._reply_came.wait()
            return self.pacer.send(time.monotonic(), tokens)

    def _cost_usd(self, exchange: Exchange, at: datetime) -> float | None:
        result = exchange.result
        if isinstance(result, Reply):
            return prices.cost_usd(self._model, result.usage, at)
        is_unknown = result.reason in _PERHAPS_BILLED or (
            result.reason == "server_error" and exchange.http_status in _PERHAPS_BILLED_STATUSES
        )
        return None if is_unknown or not self._work.has_price else 0.0
