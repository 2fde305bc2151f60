"""Processes that put this machine's other cores to work, and that end when their parent does."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from multiprocessing import current_process, resource_tracker
from typing import Any, TypeVar

from citeaudit.core.environment import environment
from citeaudit.core.errors import StoppedEarlyError

A = TypeVar("A")
R = TypeVar("R")

MOST_PROCESSES = 4  # each has its own libraries and data in memory
_SETTINGS = {
    "PYTHONSAFEPATH": "1",  # or it would import from the current folder, which may be a bundle
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(1 << 50),  # a job that fills its caches is not leaking
    "PYTHONWARNINGS": "ignore:resource_tracker",  # it clears up after dbt's locks, and would say so
}
_job: Any = None


def usable_cores() -> int:
    """One in a process that is itself a worker: its fellows have the others."""
    import loky

    is_worker = _job is not None or current_process().daemon
    return 1 if is_worker else min(MOST_PROCESSES, int(loky.cpu_count()))


@contextmanager
def processes(count: int, job: object = None) -> Iterator[Executor]:
    import loky  # the standard library's processes would run a user's script again

    with environment(_SETTINGS):
        resource_tracker.ensure_running()
        pool = loky.ProcessPoolExecutor(
            count,
            initializer=_start,
            initargs=(job, os.getpid()),
            env=_SETTINGS,
        )
    try:
        with explaining_kills():
            yield pool
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def explaining_kills() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise StoppedEarlyError("A process was killed, perhaps for lack of memory.") from None


def on_every_core(job: Callable[[A], R], items: Iterable[A], *, is_large: bool) -> Iterator[R]:
    """As `map`. Each process gets a copy of `job` once, and takes its items in their order.

    Starting the processes takes a second, so a job that is not large stays in this one.
    """
    if not is_large or usable_cores() == 1:
        yield from map(job, items)
        return
    with processes(usable_cores(), job) as pool:
        waiting: deque[Future[R]] = deque()
        for item in items:
            waiting.append(pool.submit(_do, item))
            if len(waiting) > 2 * MOST_PROCESSES:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def collect_garbage_seldom() -> None:
    """Libraries and plans make millions of lasting objects, which the default would rescan."""
    gc.set_threshold(200_000, 20, 50)


def _start(job: object, parent_id: int) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    collect_garbage_seldom()
    threading.Thread(target=_end_with, args=[parent_id], daemon=True).start()


def _end_with(parent_id: int) -> None:
    while os.getppid() == parent_id:
        time.sleep(0.05)
    os._exit(1)


def _do(item: Any) -> Any:
    return _job(item)
