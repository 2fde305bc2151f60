"""What all models of a run share: the logs, and the order to halt."""

import asyncio
import errno
import threading
import time
from contextlib import suppress
from typing import Self

from citeaudit.core.attempts import Attempt, Intent
from citeaudit.core.records import Record
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.raw import Segment


class Ledger:
    """Writes intents and attempts, from any thread. If it cannot, it halts the run."""

    def __init__(self, audit: Audit) -> None:
        self.halt = threading.Event()
        self._audit = audit
        self._intents = audit.segment("intents")
        self._attempts = audit.segment("attempts")
        self._writing = threading.Lock()
        self._unwritten: list[Attempt] = []
        self._error: OSError | None = None

    def intend(self, intent: Intent) -> bool:
        return self._write(self._intents, intent)

    def record(self, attempt: Attempt) -> bool:
        if self._write(self._attempts, attempt):
            return True
        self._unwritten.append(attempt)
        return False

    def keep(self, log: str, *records: Record) -> bool:
        """Once this returns True, the records would outlive a power cut."""
        try:
            self._audit.append(log, *records)
        except OSError as error:
            self._fail(error)
            return False
        return True

    async def sleep_until(self, moment: float) -> None:
        """Wakes early if the run halts."""
        while (left := moment - time.monotonic()) > 0 and not self.halt.is_set():
            await asyncio.sleep(min(left, 0.1))

    def sync(self) -> None:
        try:
            self._intents.sync()
            self._attempts.sync()
        except OSError as error:
            self._fail(error)

    def stop(self) -> Stop | None:
        if self._error is None:
            return None
        is_full = self._error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        lost = sum(attempt.outcome != "failed" for attempt in self._unwritten)
        return Stop(
            reason="disk_full" if is_full else "write_failed",
            message=f"Cannot write to {self._audit.path} ({self._error.strerror}), so calling "
            "stopped. "
            + (f"{lost} answers could not be saved and will be asked again. " if lost else "")
            + ("Free some disk space" if is_full else "Mend that")
            + " and run again; all that was recorded is kept.",
        )

    def _write(self, log: Segment, record: Attempt | Intent) -> bool:
        try:
            with self._writing:
                log.append(record)
        except OSError as error:
            self._fail(error)
            return False
        return True

    def _fail(self, error: OSError) -> None:
        self._error = self._error or error
        self.halt.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # These answers are paid for, and there may be room by now.
        self._unwritten = [a for a in self._unwritten if not self._write(self._attempts, a)]
        self.sync()
        with suppress(OSError), self._intents, self._attempts:
            pass
