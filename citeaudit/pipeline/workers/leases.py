"""Ties a worker's job to the run that gave it out, with two locks in the study's folder.

The run holds `wanted` for as long as it wants the job done, and the worker holds `busy` while it
works. A lock ends with its holder, so each side sees the other's death however that comes.
"""

import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline import log
from citeaudit.warehouse.checksums import take_inventory
from citeaudit.warehouse.lock import exclusive, is_held
from citeaudit.warehouse.origin import is_own

_LOOK_S = 0.1


@dataclass(frozen=True)
class Lease:
    folder: Path

    @classmethod
    def new(cls, outputs: Outputs) -> Self:
        folder = outputs.work / "leases" / uuid.uuid4().hex
        folder.mkdir(parents=True)
        return cls(folder)

    @property
    def wanted(self) -> FileLock:
        return FileLock(self.folder / "wanted")

    @property
    def busy(self) -> FileLock:
        return FileLock(self.folder / "busy")

    @contextmanager
    def taken(self) -> Iterator[threading.Event]:
        """On the worker. The event is set once the job is no longer wanted.

        Dask gives a silent worker's job to another, which here waits until the first lets go.
        """
        if not self.folder.is_dir():
            raise self._unshared()
        with self.busy:
            if not is_held(self.wanted):
                raise self._unshared()  # or the run has ended, and then nobody reads this
            ended = threading.Event()
            watcher = threading.Thread(target=self._watch, args=[ended], daemon=True)
            watcher.start()
            try:
                yield ended
            finally:
                ended.set()
                watcher.join()

    def close(self) -> None:
        """Wait for the worker, if there is one, to let go."""
        with self.busy:
            pass
        shutil.rmtree(self.folder, ignore_errors=True)

    def _watch(self, ended: threading.Event) -> None:
        try:
            while not ended.wait(_LOOK_S) and is_held(self.wanted):
                pass
        finally:
            ended.set()

    def _unshared(self) -> BadInputError:
        return BadInputError(
            f"A worker cannot see this run's lock in {self.folder.parent}. Workers need the "
            "study's folder at that same path, on a file system that shares locks."
        )


@contextmanager
def sole_run(outputs: Outputs) -> Iterator[Path]:
    """The study's lock and scratch folder, once the workers of any killed run have let go."""
    with exclusive(outputs) as scratch:
        left = [Lease(folder) for folder in outputs.work.glob("leases/*")]
        if any(is_held(lease.busy) for lease in left):
            log.info("Waiting for an earlier run's workers to stop.")
        for lease in left:
            lease.close()
        try:
            yield scratch
        finally:
            # What cannot be summed now is summed after the next run; `verify` names it until then.
            with suppress(OSError, CiteauditError):
                if is_own(outputs):
                    take_inventory(outputs)
