"""The errors that reach users as one message, and the exit codes."""

from enum import IntEnum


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
