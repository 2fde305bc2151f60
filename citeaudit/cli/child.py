"""Runs a command in a process of its own, for callers in Python.

A run has event loops, changes the environment and starts processes. The caller is spared that.
"""

import os
import signal
import subprocess
import sys
from collections import deque

from citeaudit.core.errors import BadInputError, CiteauditError, ExitCode, StoppedEarlyError

_ERRORS: dict[int, type[CiteauditError]] = {
    kind.exit_code: kind for kind in (CiteauditError, BadInputError, StoppedEarlyError)
}
_KEPT_LINES = 50


def command(*arguments: str) -> ExitCode:
    """Prints what the command prints. An error that it reports is raised."""
    last: deque[str] = deque(maxlen=_KEPT_LINES)
    with subprocess.Popen(
        [sys.executable, "-P", "-u", "-m", "citeaudit", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "PYTHONIOENCODING": "utf-8"},
        start_new_session=True,  # or it would get an interrupt twice, and drop the calls in flight
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                print(line, end="", flush=True)
                last.append(line)
        except BaseException:
            process.send_signal(signal.SIGINT)
            print(process.stdout.read(), end="")
            raise
    code, said = process.returncode, "".join(last)
    has_published = code == ExitCode.STOPPED_EARLY and "\nReport: " in said
    if code in (ExitCode.DONE, ExitCode.ALERTS) or has_published:
        return ExitCode(code)
    message = f"\n{said}".rpartition("\nError: ")[2].strip()
    raise _ERRORS.get(code, CiteauditError)(message or f"The run ended with exit code {code}.")
