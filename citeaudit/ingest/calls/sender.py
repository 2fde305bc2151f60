"""One attempt from end to end: reserve its cost, wait for its turn, send it and record it."""

import asyncio
import time
from contextlib import suppress

import orjson

from citeaudit.core import prices
from citeaudit.core.attempts import Intent
from citeaudit.core.providers.protocols import build_request
from citeaudit.core.records import now
from citeaudit.core.stages import PlannedCall
from citeaudit.ingest.calls.endpoint import Endpoint, Exchange
from citeaudit.ingest.calls.pacer import Pacer, Ticket
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id
from citeaudit.ingest.functions.processes import Processes


class Sender:
    def __init__(self, work: Worklist) -> None:
        model = work.model
        self.pacer = Pacer(work.open_count, model.requests_per_minute, model.tokens_per_minute)
        self._work = work
        self._model = model
        self._endpoint = Processes(model) if model.is_function else Endpoint(model)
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
        attempt_id, account = new_attempt_id(), work.account
        most = prices.most_usage(model, len(payload), request.may_search)
        reserved = account.worst_case(most)
        if not await work.reserve(attempt_id, reserved):
            return None
        read = prices.estimate_tokens(model.with_system(prompt.text))
        ticket = await self._wait_for_turn(read + model.max_tokens)
        intent = Intent(
            attempt_id=attempt_id,
            call_id=call.call_id,
            model_name=model.name,
            at=now(),
            settings_id=work.settings_id,
            most=most,
            reserved_usd=account.in_dollars(reserved),
        )
        if work.is_stopped or not work.ledger.intend(intent):
            account.budget.settle(attempt_id, 0)
            return None

        exchange = await self._endpoint.send(request, payload)
        self.pacer.returned(ticket)
        self._reply_came.set()
        account.charge(attempt_id, intent.at, most, exchange.result, exchange.http_status)
        work.record(
            call,
            exchange.result,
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
