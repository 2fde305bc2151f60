"""A real `citeaudit run`, whose stage is told from outside by what it prints, asks and writes."""

import signal
import subprocess
import time
from enum import IntEnum

from citeaudit.core.study.location import Outputs
from tests.harness import CLI

_DEADLINE_S = 900


class Stage(IntEnum):
    STARTING = 0
    PREPARING = 1
    CALLING = 2
    BUILDING = 3
    PUBLISHING = 4
    REPORTING = 5
    OVER = 6


class WatchedRun(subprocess.Popen):
    """Its output goes to `log`.out and .err. `old_warehouse` stamps the one to replace."""

    def __init__(self, study, audit_id, log, *, environment, services, old_warehouse):
        self.out, self.err = log.with_suffix(".out"), log.with_suffix(".err")
        self._warehouse, self._scratch = Outputs(study).warehouse, Outputs(study).work / "scratch"
        self._provider, self._openalex = services.provider, services.openalex
        self._earlier_requests = len(self._provider.requests)
        self._earlier_lookups = len(self._openalex.requests)
        self._old_warehouse, self._first_draft = old_warehouse, None
        self._deadline = time.monotonic() + _DEADLINE_S
        log.parent.mkdir(exist_ok=True)
        with self.out.open("w") as out, self.err.open("w") as err:
            command = [*CLI, "run", study, "--audit", audit_id]
            super().__init__(
                command, stdout=out, stderr=err, env=environment, preexec_fn=_heed_ctrl_c
            )

    def __exit__(self, *error):
        self.kill()
        super().__exit__(*error)

    @property
    def requests(self):
        return len(self._provider.requests) - self._earlier_requests

    @property
    def stage(self):
        said = self.out.read_text("utf-8")
        if self.poll() is not None or "Report:" in said:
            return Stage.OVER
        if "Building" in said:
            if stamp(self._warehouse) != self._old_warehouse:
                return Stage.REPORTING
            return Stage.PUBLISHING if self._has_written_draft() else Stage.BUILDING
        if self.requests:
            return Stage.CALLING
        # Its first line comes before the flow starts, and the next when the corpus is ready.
        has_begun = len(self._openalex.requests) > self._earlier_lookups or said.count("\n") > 1
        return Stage.PREPARING if has_begun else Stage.STARTING

    def wait_until(self, condition):
        """Returns the moment at which it was first seen to hold."""
        while not condition():
            assert time.monotonic() < self._deadline, "the run hangs"
            time.sleep(0.02)
        return time.monotonic()

    def _has_written_draft(self):
        """While an audit is being built, the next warehouse lies untouched."""
        draft = [stamp(self._scratch / f"warehouse.duckdb{ending}") for ending in ("", ".wal")]
        if self._first_draft is None and any(self._scratch.glob("builds/*")):
            self._first_draft = draft
        return self._first_draft not in (None, draft)


def _heed_ctrl_c():
    """A shell's background job ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def stamp(path):
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return None
