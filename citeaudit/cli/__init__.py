"""The `citeaudit` command."""

import errno
import gc
import io
import logging
import os
import sys

from citeaudit.cli.commands import app
from citeaudit.cli.terminal import complain, say
from citeaudit.core.errors import CiteauditError, StoppedEarlyError

_INTERRUPTED = 130


def main() -> None:
    # The libraries and the plan make millions of lasting objects, which the default would rescan.
    gc.set_threshold(200_000, 20, 50)
    # Without a handler here, a library installs one that prints every other library's log.
    logging.getLogger().addHandler(logging.NullHandler())
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron's locale may know only ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="citeaudit")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            say("Interrupted. What was recorded is kept, and the same command resumes.")
        raise
    except Exception as error:
        if not (known := _explained(error)):
            raise
        complain(str(known))
        sys.exit(known.exit_code)


def _explained(error: Exception) -> CiteauditError | None:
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
    return error if isinstance(error, CiteauditError) else None
