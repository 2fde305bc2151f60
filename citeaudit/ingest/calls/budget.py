"""The cap on what an audit may spend, and each model's account against it."""

import asyncio
import math
from datetime import datetime

from citeaudit.core.prices import IN_TOKENS, price_of, worst_case_usd
from citeaudit.core.providers.wire import Failure, Reply, Usage
from citeaudit.core.records import now
from citeaudit.core.spend import Spend, is_unbilled, spend_on
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.bill import Bill


class Budget:
    """In dollars, or in tokens. A request holds its worst case until its real cost is known."""

    def __init__(self, cap: float | None, committed: float) -> None:
        self.cap = math.inf if cap is None else cap
        self.committed = committed
        self._held: dict[str, float] = {}
        self._held_total = 0.0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    async def reserve(self, attempt_id: str, amount: float, *, may_wait: bool = True) -> bool:
        """Wait for room; False if there will be none. A free request always has room."""
        if amount and may_wait:
            async with self._queue:
                while self._held and self.committed + amount <= self.cap and not self._fits(amount):
                    self._settled.clear()
                    await self._settled.wait()
        if has_room := not amount or self._fits(amount):
            self._hold(attempt_id, amount)
        return has_room

    def reopen(self, attempt_id: str, amount: float) -> None:
        """An earlier run's reservation, whose real cost this run may yet learn."""
        self.committed -= amount
        self._hold(attempt_id, amount)

    def settle(self, attempt_id: str, cost: float | None) -> float:
        """With no cost, the worst case stands. Returns what was held."""
        held = self._held.pop(attempt_id, 0.0)
        self._held_total = self._held_total - held if self._held else 0.0
        self.committed += held if cost is None else cost
        self._settled.set()
        return held

    def _fits(self, amount: float) -> bool:
        return self.committed + self._held_total + amount <= self.cap

    def _hold(self, attempt_id: str, amount: float) -> None:
        if amount:
            self._held[attempt_id] = amount
            self._held_total += amount


class Account:
    """One model's money in a run. `meter` is the model at the price that its budget counts in."""

    def __init__(self, meter: ModelSettings, budget: Budget, bill: Bill) -> None:
        self.budget, self.spend = budget, bill.by_model[meter.name]
        self.is_in_tokens = meter.price == IN_TOKENS
        self.is_priced = price_of(meter) is not None and not self.is_in_tokens
        self._meters = [meter.model_copy(update={"batch": is_batch}) for is_batch in (False, True)]
        self._earlier, self._dearest = bill.by_request, 0.0

    def worst_case(self, most: Usage, *, is_batch: bool = False) -> float:
        """Some providers bill reasoning beyond the token cap, and then experience is the guide."""
        return max(worst_case_usd(self._meters[is_batch], most, now()), self._dearest)

    def in_dollars(self, amount: float) -> float:
        return 0.0 if self.is_in_tokens else amount

    def reopen(self, attempt_id: str) -> None:
        earlier = self._earlier[attempt_id]
        self.budget.reopen(attempt_id, earlier.unsure_usd)
        self.spend += Spend(0, -earlier.unsure_usd, -earlier.unsure_requests)

    def leave(self, attempt_id: str) -> None:
        """No usage is known, so the worst case stands."""
        held = self.budget.settle(attempt_id, None)
        self.spend += Spend(0, held, held > 0)

    def charge(
        self,
        attempt_id: str,
        at: datetime,
        most: Usage,
        result: Reply | Failure,
        http_status: int | None,
        *,
        is_batch: bool = False,
    ) -> None:
        usage, reason = (
            (result.usage, None) if isinstance(result, Reply) else (Usage(), result.reason)
        )
        is_free = is_unbilled(reason, http_status)
        spend = Spend() if is_free else spend_on(self._meters[is_batch], at, most, usage)
        if spend.unsure_requests:
            self.leave(attempt_id)
        else:
            self.budget.settle(attempt_id, spend.certain_usd)
            self.spend += spend
            self._dearest = max(self._dearest, spend.certain_usd)
