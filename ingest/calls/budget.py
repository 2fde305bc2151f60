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
        self._held_usd += amount_usd
        self._holders += amount_usd > 0
        return True

    def settle(self, reserved_usd: float, cost_usd: float | None) -> None:
        self._held_usd -= reserved_usd
        self._holders -= reserved_usd > 0
        self.committed_usd += reserved_usd if cost_usd is None else cost_usd
        self._settled.set()
