"""The cap on what an audit may spend."""

import asyncio


class Budget:
    """A request holds its worst case until its real cost is known."""

    def __init__(self, cap_usd: float | None, committed_usd: float) -> None:
        self.cap_usd = cap_usd
        self.committed_usd = committed_usd
        self._held_usd = 0.0
        self._holders = 0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    async def reserve(self, amount_usd: float) -> bool:
        """Wait for room; False if there will be none. A free request always has room."""
        if self.cap_usd is not None and amount_usd:
            async with self._queue:
                while self.committed_usd + self._held_usd + amount_usd > self.cap_usd:
                    if not self._holders or self.committed_usd + amount_usd > self.cap_usd:
                        return False
                    self._settled.clear()
                    await self._settled.wait()
        self._hold(amount_usd)
        return True

    def reserve_now(self, amount_usd: float) -> bool:
        total_usd = self.committed_usd + self._held_usd + amount_usd
        if has_room := self.cap_usd is None or not amount_usd or total_usd <= self.cap_usd:
            self._hold(amount_usd)
        return has_room

    def reopen(self, reserved_usd: float) -> None:
        """An earlier run's reservation, whose real cost this run may yet learn."""
        self.committed_usd -= reserved_usd
        self._hold(reserved_usd)

    def _hold(self, amount_usd: float) -> None:
        self._held_usd += amount_usd
        self._holders += amount_usd > 0

    def settle(self, reserved_usd: float, cost_usd: float | None) -> None:
        self._held_usd -= reserved_usd
        self._holders -= reserved_usd > 0
        self.committed_usd += reserved_usd if cost_usd is None else cost_usd
        self._settled.set()
