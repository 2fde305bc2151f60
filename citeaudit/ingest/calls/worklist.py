"""One model's calls in a run: which are open, and how the others ended."""

import asyncio
import math
import time
import uuid
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from typing import Any

from citeaudit.core.assessment import Assessment, assess_reply
from citeaudit.core.attempts import Attempt
from citeaudit.core.call_states import CallState
from citeaudit.core.errors import BadInputError
from citeaudit.core.hiding import without
from citeaudit.core.prices import may_cost_money
from citeaudit.core.providers.failures import PERMANENT
from citeaudit.core.providers.function import is_about_the_request
from citeaudit.core.providers.wire import Failure, Reply
from citeaudit.core.records import digest
from citeaudit.core.stages import PlannedCall, Prompt, Stage
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.calls import stops
from citeaudit.ingest.calls.budget import Account
from citeaudit.ingest.calls.ledger import Ledger
from citeaudit.ingest.calls.progress import Progress
from citeaudit.warehouse.audits import Stop

_FEWEST_JUDGED = 20


def new_attempt_id() -> str:
    return uuid.uuid4().hex


class Worklist:
    def __init__(
        self,
        model: ModelSettings,
        calls: Sequence[PlannedCall],
        stages: Mapping[str, Stage],
        states: Mapping[str, CallState],
        ledger: Ledger,
        account: Account,
    ) -> None:
        self.model = model
        self.stages = {name: without(stage, model.hide) for name, stage in stages.items()}
        self.ledger = ledger
        self.account = account
        self.calls = {call.call_id: call for call in calls}
        self.states = {call.call_id: states[call.call_id] for call in calls}
        # Calls that have failed before go last, so that they cannot block the rest in every run.
        self.queue = deque(
            sorted(filter(self.is_open, calls), key=lambda c: self.states[c.call_id].attempts)
        )
        self.closed = Counter(self.states[c.call_id].status for c in calls if not self.is_open(c))
        self.answered_stages = {c.stage for c in calls if self.states[c.call_id].answers}
        self._first_answers = Counter(s.first_reason for s in self.states.values() if s.answers)
        self.stop: Stop | None = None
        self.settings_id = digest(model.answer_settings())
        self._is_guarded = model.stop_if_mostly_invalid and may_cost_money(model)
        self._open_at_start = self.open_count = len(self.queue)
        self._stages_in_hand = sorted({call.stage for call in self.queue or calls})
        self._closed_in_other_stages = Counter(
            self.states[c.call_id].status for c in calls if c.stage not in self._stages_in_hand
        )
        self._started = time.monotonic()

    @property
    def is_stopped(self) -> bool:
        return self.stop is not None or self.ledger.halt.is_set()

    @property
    def is_on_trial(self) -> bool:
        """Whether it costs money, and has given too few answers to tell if they are of use."""
        return self._is_guarded and self._first_answers.total() < _FEWEST_JUDGED

    def guard_spending(self) -> None:
        """By first answers, since asking again until one is valid would hide the waste."""
        answered, valid = self._first_answers.total(), self._first_answers[None]
        if self._is_guarded and not self.is_on_trial and valid < answered / 2 and not self.stop:
            commonest = next(reason for reason, _ in self._first_answers.most_common() if reason)
            self.stop = stops.invalid_stop(self.model, answered - valid, answered, commonest)

    def stop_for(self, reason: str, failure: Failure) -> None:
        if not self.is_stopped:
            self.stop = stops.failure_stop(self.model, reason, failure)

    async def sleep_until(self, moment: float) -> None:
        """Wakes early if the model stops."""
        while (left := moment - time.monotonic()) > 0 and not self.is_stopped:
            await asyncio.sleep(min(left, 0.1))

    def why_unfinished(self, last: Failure, has_answered: bool) -> str:
        if not self.open_count:
            return "no_answer"
        if last.reason in ("request_rejected", "rate_limited"):
            return last.reason
        return "retries_exhausted" if has_answered else "outage"

    def is_open(self, call: PlannedCall) -> bool:
        return self.states[call.call_id].is_open(self.model.max_attempts)

    def prompt(self, call: PlannedCall) -> Prompt:
        prompt = self.stages[call.stage].prompt(call.item_id)
        if prompt.sha256 != call.prompt_sha256:
            raise BadInputError(
                f"The prompt of call {call.call_id} is no longer the one that was planned, so it "
                "was not sent. Go back to the template and the citeaudit version that planned "
                "this audit, or start a new one with --audit."
            )
        return prompt

    async def reserve(self, attempt_id: str, amount: float, *, may_wait: bool = True) -> bool:
        """The model stops if there is no room, and waiting would make none."""
        has_room = await self.account.budget.reserve(attempt_id, amount, may_wait=may_wait)
        if may_wait and not has_room:
            self.stop = self.stop or stops.budget_stop(self.model, self.account, amount)
        return has_room

    def record(
        self,
        call: PlannedCall,
        result: Reply | Failure,
        *,
        is_rejection_final: bool = False,
        prompt_characters: float = math.inf,
        **details: Any,
    ) -> None:
        """Read the result and write the attempt. `details` are its remaining fields."""
        assessment = Assessment("invalid", "not_read")
        try:
            stage = self.stages[call.stage]
            assessment = assess_reply(result, stage, call.item_id, prompt_characters)
        finally:  # a reply is paid for, so it is kept even if the stage's reader raises an error
            reason = assessment.reason
            is_rejection = reason == "request_rejected" or (
                isinstance(result, Failure)
                and is_about_the_request(result)
                and not details.get("transport_error")  # its process ended, or never loaded it
            )
            is_final = reason in PERMANENT or (is_rejection_final and is_rejection)
            usage = result.usage if isinstance(result, Reply) else None
            self._write(call, assessment, is_final=is_final, usage=usage, **details)

    def _write(self, call: PlannedCall, assessment: Assessment, **details: Any) -> None:
        """An attempt counts only once it is written."""
        state = self.states[call.call_id]
        attempt = Attempt(
            call_id=call.call_id,
            model_name=call.model_name,
            sequence=state.attempts + 1,
            prompt_sha256=call.prompt_sha256,
            settings_id=self.settings_id,
            outcome=assessment.outcome,
            reason=assessment.reason,
            model_version=assessment.model_version,
            **details,
        )
        if not self.ledger.record(attempt):
            return
        state.add(attempt.outcome, attempt.reason)
        state.is_final = attempt.is_final
        if state.answers == 1 and attempt.outcome != "failed":
            self._first_answers[state.first_reason] += 1
        if state.answers:
            self.answered_stages.add(call.stage)
        if not self.is_open(call):
            self.closed[state.status] += 1
            self.open_count -= 1

    def progress(self) -> Progress:
        done_now = self._open_at_start - self.open_count
        seconds_left = None
        if done_now and self.open_count and not self.is_stopped:
            seconds_left = (time.monotonic() - self._started) * self.open_count / done_now
        closed = self.closed - self._closed_in_other_stages
        halted = "halted" if self.open_count and self.is_stopped else None
        return Progress(
            stage=" and ".join(self._stages_in_hand),
            total=closed.total() + self.open_count,
            done=closed.total(),
            invalid=closed["invalid"],
            failed=closed["failed"],
            spend=self.account.spend if self.account.is_priced else None,
            seconds_left=seconds_left,
            stopped=self.stop.reason if self.stop else halted,
        )
