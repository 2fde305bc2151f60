"""Runs jobs on Dask workers, each under a lease. Dask itself loads only if it is used."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from citeaudit.core.cores import collect_garbage_seldom
from citeaudit.core.environment import environment
from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.proxies import proxy_variables
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.options import Workers
from citeaudit.pipeline.version import code_version
from citeaudit.pipeline.workers.leases import Lease

if TYPE_CHECKING:
    from distributed import Client, Future

A = TypeVar("A")
R = TypeVar("R")
C = TypeVar("C", bound="Cluster")

# On a worker, given a folder that the run can read and an event that tells it to stop.
Job = Callable[[Path, threading.Event], R]

CONNECT_S = 15
WORKER_WAIT_S = 120
_TICK_S = 0.25
_RESUME = "What was recorded is kept. Run again to resume."


class Cluster:
    def __init__(self, client: "Client", outputs: Outputs) -> None:
        self.client = client
        self._outputs = outputs

    @property
    def size(self) -> int:
        return max(len(self.client.nthreads()), 1)

    def run(
        self,
        name: str,
        jobs: Sequence[Job[R]],
        watch: Callable[[list[Path]], None] = lambda folders: None,
    ) -> list[R]:
        """The results in order. After an error or Ctrl-C, it waits until all jobs have stopped."""
        from distributed import KilledWorker

        with ExitStack() as ending, ExitStack() as wanting:
            leases = [Lease.new(self._outputs) for _ in jobs]
            futures = []
            for job, lease in zip(jobs, leases, strict=True):
                ending.callback(lease.close)
                wanting.enter_context(lease.wanted)
                futures.append(self._submit(name, partial(_on_worker, job, lease, code_version())))
            results: dict[int, R] = {}
            try:
                while len(results) < len(futures):
                    _wait_for_workers(self.client, 1)
                    time.sleep(_TICK_S)
                    for place, future in enumerate(futures):
                        if place not in results and future.done():
                            results[place] = self._result(future)
                    watch([lease.folder for lease in leases])
            except KilledWorker:
                raise StoppedEarlyError(
                    f"Worker after worker died on one job, perhaps for lack of memory. {_RESUME}"
                ) from None
            except CancelledError:
                raise StoppedEarlyError(f"The Dask scheduler was lost. {_RESUME}") from None
            return [results[place] for place in range(len(futures))]

    def spread(self, function: Callable[[A], R], items: Sequence[A]) -> list[R]:
        return self.run(function.__name__, [partial(_apply, function, item) for item in items])

    def _submit(self, name: str, step: Callable[[], Any]) -> "Future[Any]":
        future: Future[Any] = self.client.submit(step, pure=False)
        return future

    def _result(self, future: "Future[Any]") -> Any:
        return future.result()

    def close(self) -> None:
        """The client itself is closed by whoever opened it."""


@contextmanager
def cluster_of(workers: Workers, outputs: Outputs, kind: type[C]) -> Iterator[C | None]:
    """None if the work stays in this process."""
    if not workers.need_cluster:
        yield None
        return
    with _connected(workers.scheduler) if workers.scheduler else _local(workers.count) as client:
        _wait_for_workers(client, workers.count)
        with closing(kind(client, outputs)) as cluster:
            yield cluster


def _connected(address: str) -> "Client":
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_S, set_as_default=False)
    except Exception as error:  # Dask reads another kind of server's reply as anything at all
        raise BadInputError(
            f"No Dask scheduler can be used at {address} ({type(error).__name__}). "
            "Give the address that it prints as it starts, and not its dashboard's."
        ) from None


@contextmanager
def _local(count: int) -> Iterator["Client"]:
    import dask
    from distributed import Client, LocalCluster

    no_pages = {f"distributed.{part}.http.routes": () for part in ("scheduler", "worker")}
    with (
        dask.config.set({**no_pages, "distributed.worker.profile.enabled": False}),
        LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            memory_limit=None,
            host="127.0.0.1",
            dashboard_address=None,
            # Whoever can reach a worker can run code beside its keys, so it takes a certificate.
            security=True,
            silence_logs=logging.CRITICAL,
            preload=[__name__],
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def dask_setup(_: object) -> None:
    """Dask calls this as a local worker starts."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which lets calls land
    collect_garbage_seldom()


def _wait_for_workers(client: "Client", count: int) -> None:
    try:
        client.wait_for_workers(count, WORKER_WAIT_S)
    except TimeoutError:
        raise StoppedEarlyError(
            f"The Dask scheduler had too few workers for {WORKER_WAIT_S} s. {_RESUME}"
        ) from None
    except Exception as error:  # a lost connection shows in many ways, a bare Exception among them
        raise StoppedEarlyError(f"The Dask scheduler was lost. {_RESUME}") from error


def _on_worker(job: Job[R], lease: Lease, version: str) -> R:
    if version != code_version():
        raise BadInputError("A worker has another citeaudit than this run. Install the same one.")
    with lease.taken() as ended, environment(proxy_variables()):
        return job(lease.folder, ended)


def _apply(function: Callable[[A], R], item: A, *_: object) -> R:
    return function(item)
