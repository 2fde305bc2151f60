"""Shows the step that is under way: a moving line on a terminal, and plain lines in a log."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from citeaudit.core.user_text import without_controls
from citeaudit.core.waiting import Step, under_way

_SHOWN_AFTER_S = 0.5
_LOGGED_AFTER_S = 1.6  # and two looks make two seconds
_LOGGED_EVERY_S = 30
_ERASE = "\r\x1b[K"


class Waiting:
    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._lock = threading.RLock()
        self._is_drawn = False
        self._step: Step | None = None
        self._due_at = 0.0

    def look(self, now: float) -> None:
        with self._lock:
            if (step := next(iter(under_way[-1:]), None)) is not self._step:
                self._erase()
                self._step = step
                self._due_at = now + (_SHOWN_AFTER_S if self._output.isatty() else _LOGGED_AFTER_S)
            if not step or not step.what or now < self._due_at:
                return
            parts = (step.what, step.so_far, f"{now - step.began:.0f} s")
            line = without_controls(", ".join(filter(None, parts)))
            if self._output.isatty():
                width = os.get_terminal_size(self._output.fileno()).columns or 80
                self._write(_ERASE + line[: width - 1])
                self._is_drawn = True
            else:
                self._write(f"{line} so far.\n")
                self._due_at = now + _LOGGED_EVERY_S

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """While something else is printed."""
        with self._lock:
            self._erase()
            yield

    @contextmanager
    def watching(self) -> Iterator[None]:
        is_over = threading.Event()

        def watch() -> None:
            with suppress(OSError):  # the reader of a pipe has gone
                while not is_over.wait(0.2):
                    self.look(time.monotonic())

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            is_over.set()
            with self.hidden():
                pass

    def _erase(self) -> None:
        if self._is_drawn:
            self._write(_ERASE)
        self._is_drawn = False

    def _write(self, text: str) -> None:
        self._output.write(text)
        self._output.flush()


WAITING = Waiting(sys.stderr)
