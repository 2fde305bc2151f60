"""Lets one process at a time write to a study."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from citeaudit.core.errors import BadInputError, BusyError
from citeaudit.core.study.location import Outputs


@contextmanager
def exclusive(outputs: Outputs) -> Iterator[Path]:
    """Hold the study's lock, and lend an empty scratch folder beside the warehouse."""
    _refuse_unusable_names(outputs.folder)
    scratch = outputs.scratch
    outputs.work.mkdir(exist_ok=True)
    try:
        lock = FileLock(outputs.work / "lock").acquire(timeout=1)  # `status` takes it for a moment
    except Timeout:
        raise BusyError(
            f"Another run is working on {outputs.folder}. `citeaudit status` shows its progress."
        ) from None
    with lock:
        shutil.rmtree(scratch, ignore_errors=True)  # a killed run leaves its files behind
        scratch.mkdir()
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _refuse_unusable_names(folder: Path) -> None:
    """Or the answers would be paid for first, and the build would then fail."""
    for name in folder.resolve().parts[1:]:
        if "?" in name or "\\" in name:
            raise BadInputError(
                f"DuckDB cannot write below the folder '{name}', because of the ? or \\ in its "
                "name. Rename that folder, or move the study out of it."
            )


def is_held(lock: FileLock) -> bool:
    with suppress(Timeout), lock.acquire(blocking=False):
        return False
    return True


def is_being_run(outputs: Outputs) -> bool:
    with suppress(OSError):  # a monitor may have no right to write here
        return (outputs.work / "lock").exists() and is_held(FileLock(outputs.work / "lock"))
    return False
