"""The `citeaudit` command."""

import errno
import gc
import io
import logging
import os
import sys

from citeaudit.cli.commands import app
from citeaudit.cli.terminal import complain, say
from citeaudit.core.errors import CiteauditError, ExitCode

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
    except CiteauditError as error:
        complain(str(error))
        sys.exit(error.exit_code)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            say("Interrupted. What was recorded is kept, and the same command resumes.")
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            complain("The disk is full. Nothing recorded is lost: make room, then run again.")
            sys.exit(ExitCode.STOPPED_EARLY)
        where = f": {os.fsdecode(error.filename)}" if error.filename else ""
        complain(f"{error.strerror or error}{where}")
        sys.exit(ExitCode.FAILED)
