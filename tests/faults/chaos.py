"""One audit in peace, then the same audit with failing services and a run that keeps being killed.

The test and the benchmark differ only in the kills that they ask for.
"""

import hashlib
import os
import random
import re
import shutil
import threading
import time
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

import duckdb

from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.publish.publishing import Publication
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.lock import exclusive
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import open_warehouse
from tests.faults.services import CALLS, IN_FLIGHT, SECRETS, Services
from tests.faults.watched_run import Stage, WatchedRun, stamp
from tests.harness import collect, collection_of, query
from tests.standins.prefect_server import users_prefect_server

AUDIT_ID = "chaos"


@contextmanager
def chaos_in(folder, kills, seed=0):
    """`kills` are pairs of a stage and a signal, in the order of the stages."""
    with Services() as services, users_prefect_server(folder / "prefect") as prefect_api:
        chaos = Chaos(folder, services, prefect_api)
        chaos.run_in_peace()
        chaos.run_disturbed(kills, seed)
        yield chaos


class Chaos:
    def __init__(self, folder, services, prefect_api):
        self.folder, self.services, self.prefect_api = folder, services, prefect_api
        self.calm = services.write_study(folder / "calm")
        self.study = services.write_study(folder / "it's é [1] d=7")
        self.runs = []
        self.killed_in = Counter()  # by the stage that the run was really in
        self.unrecorded = []  # for each run, the requests that left no attempt
        self.readings = Counter()  # of the warehouse: "whole", or what was wrong
        self._audit = Audit(RawStore(Outputs(self.study).raw), AUDIT_ID)
        self._ever_recorded = set()

    def run_in_peace(self):
        """In this process. It also times the stages, over which the kills are then spread."""
        self._seconds = {}

        @contextmanager
        def timed(stage):
            began = time.monotonic()
            yield
            self._seconds[stage] = time.monotonic() - began

        with patch.dict(os.environ, SECRETS), exclusive(Outputs(self.calm)):
            with timed(Stage.PREPARING):
                collection = collection_of(self.calm, audit_id=AUDIT_ID)
                collection.prepare()
                collection.plan()
            collect(self.calm, audit_id=AUDIT_ID)
            publication = Publication(Outputs(self.calm))
            for stage in (Stage.BUILDING, Stage.PUBLISHING, Stage.REPORTING):
                with timed(stage):
                    steps = (publication.build, publication.publish, publication.report)
                    steps[stage - Stage.BUILDING]()

    def run_disturbed(self, kills, seed):
        # Readers need a warehouse from the start, and its estimates must not pass for new ones.
        warehouse = shutil.copy(Outputs(self.calm).warehouse, Outputs(self.study).warehouse)
        with duckdb.connect(warehouse) as db:
            db.execute("update marts.fct_estimates set estimate = null")
            db.execute("delete from marts.dim_audits")  # or raw/ would seem to have lost the audit
        self._first_stamp = stamp(warehouse)
        self.services.disturb(seed)
        shares, planned = random.Random(seed), Counter(stage for stage, _ in kills)
        with self._reading():
            for stage, signal in kills:
                # These two keep their work, so each kill gets a part of it.
                parts = planned[stage] if stage in (Stage.PREPARING, Stage.CALLING) else 1
                share = shares.random() / parts
                while (reached := self._kill(stage, share, signal)) == Stage.OVER:
                    share /= 2
                self.killed_in[reached] += 1
            with self._resumed() as run:
                run.wait_until(lambda: run.poll() is not None)

    def estimates(self):
        """Those of the calm audit, and of the disturbed one."""
        return [query(each, "from fct_estimates order by all") for each in (self.calm, self.study)]

    def lost(self):
        """Attempts once recorded and now gone, and unrecorded requests beyond those in flight."""
        allowed = [IN_FLIGHT] * (len(self.runs) - 1) + [0]
        beyond = (max(0, n - most) for n, most in zip(self.unrecorded, allowed, strict=True))
        return len(self._ever_recorded - self._recorded()) + sum(beyond)

    def bought_twice(self):
        """Requests in the provider's log for a prompt whose recorded answer it had already sent."""
        requests = self.services.provider.requests
        log = [hashlib.sha256(request.prompt.encode()).hexdigest() for request in requests]
        return sum(
            log[int(re.search(r"receipt (\d+)", attempt.body)[1]) :].count(attempt.prompt_sha256)
            for attempt in self._audit.attempts()
            if attempt.outcome != "failed"
        )

    def _kill(self, stage, share, signal):
        """After this share of the stage, or as soon as it is over. Returns where the run was."""
        with self._resumed() as run:
            since = run.wait_until(lambda: run.stage >= stage)

            def is_due():
                if stage == Stage.CALLING:
                    return run.requests >= share * CALLS
                return time.monotonic() >= since + share * self._seconds[stage]

            run.wait_until(lambda: is_due() or run.stage > stage)
            reached = run.stage
            run.send_signal(signal)
            run.wait_until(lambda: run.poll() is not None)
        assert reached != Stage.OVER or "Report:" in run.out.read_text(), run.err.read_text()
        return reached

    @contextmanager
    def _resumed(self):
        prefect = {
            "PREFECT_API_URL": self.prefect_api,
            "PREFECT_HOME": str(self.folder / "prefect"),
        }
        with WatchedRun(
            self.study,
            AUDIT_ID,
            self.folder / "logs" / str(len(self.runs)),
            environment=os.environ | SECRETS | prefect,
            services=self.services,
            old_warehouse=self._first_stamp,
        ) as run:
            self.runs.append(run)
            yield run
        recorded = self._recorded()
        self.unrecorded.append(run.requests - len(recorded - self._ever_recorded))
        self._ever_recorded |= recorded

    def _recorded(self):
        return {(row["attempt_id"], row["body"]) for row in self._audit.rows("attempts")}

    @contextmanager
    def _reading(self):
        whole, is_over = _sizes(self.calm), threading.Event()

        def poll():
            while not is_over.wait(1):
                try:
                    self.readings["whole" if _sizes(self.study) == whole else "partial"] += 1
                except Exception as error:
                    self.readings[repr(error)] += 1

        reader = threading.Thread(target=poll)
        reader.start()
        try:
            yield
        finally:
            is_over.set()
            reader.join()


def _sizes(study):
    with open_warehouse(Outputs(study).warehouse) as db:
        return [len(db.table(mart)) for mart in ("fct_calls", "fct_estimates")]
