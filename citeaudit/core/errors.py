"""The errors that reach users as one message, and the exit codes."""

import errno
import os
from enum import IntEnum

_WRITE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EIO)


class ExitCode(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    ALERTS = 3
    STOPPED_EARLY = 4


class CiteauditError(Exception):
    """The work failed and nothing was published."""

    exit_code = ExitCode.FAILED


class BadInputError(CiteauditError):
    """Something the user supplied must change. The message names it."""

    exit_code = ExitCode.BAD_INPUT


class StoppedEarlyError(CiteauditError):
    """A quota, an outage or a full disk ended the work. Running again resumes it."""

    exit_code = ExitCode.STOPPED_EARLY


class BusyError(CiteauditError):
    """Another run holds the study."""


def explained(error: BaseException) -> CiteauditError | None:
    """None for a fault of ours, whose traceback is worth having."""
    # DuckDB and dbt pass on the system's words, but not its error number.
    is_full = any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
    if is_full and not isinstance(error, StoppedEarlyError):
        return StoppedEarlyError(
            "The disk is full. Nothing recorded is lost: make room, then run again."
        )
    if isinstance(error, OSError):
        where = f": {os.fsdecode(error.filename)}" if error.filename else ""
        return CiteauditError(f"{error.strerror or error}{where}")
    if isinstance(error, CiteauditError):
        return error
    return CiteauditError(" ".join(str(error).split())) if system_fault(error) else None


def system_fault(error: BaseException) -> str | None:
    """What the system refused, also where DuckDB reports it in an error of its own."""
    if isinstance(error, OSError):
        return error.strerror or str(error)
    is_duckdbs = "duckdb" in type(error).__module__
    faults = map(os.strerror, _WRITE_FAULTS if is_duckdbs else ())
    return next((fault for fault in faults if fault in str(error)), None)


def in_words(error: BaseException) -> str:
    return str(explained(error) or f"{type(error).__name__}: {error}".strip(": "))
