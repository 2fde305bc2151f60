"""Builds and checks one audit's marts in a file of their own, from the raw store alone."""

import gc
import shutil
from dataclasses import dataclass
from pathlib import Path

import duckdb
from threadpoolctl import threadpool_limits

from citeaudit.core.study.location import Outputs
from citeaudit.dbt_project.runner import DATABASE_FILE, Dbt
from citeaudit.expectations import alerts, calls, suites
from citeaudit.experiments.kinds import kinds_of, sql_folders
from citeaudit.models import estimates
from citeaudit.pipeline.collect import release_alerts
from citeaudit.pipeline.publish import history
from citeaudit.pipeline.publish.loading import load_audit
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.history import beside_earlier, load_design
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.tables import load_table


@dataclass(frozen=True)
class Build:
    outputs: Outputs
    audit_id: str
    earlier: tuple[str, ...] = ()  # the audits that it is compared with, which are in the draft
    is_fitted: bool = False  # a worker has taken the steps of `FITTING`

    @property
    def audit(self) -> Audit:
        return Audit(RawStore(self.outputs.raw), self.audit_id)

    @property
    def path(self) -> Path:
        return self.outputs.scratch / "builds" / self.audit_id / DATABASE_FILE

    def run(self) -> None:
        for step in COMPARING if self.is_fitted else FITTING + COMPARING:
            step(self)

    def load(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)  # a killed worker leaves its files
        self.path.parent.mkdir(parents=True)
        load_audit(self.audit, self.path)
        with duckdb.connect(self.path) as db:
            load_design(db, self.audit)
        gc.collect()  # the plan is large, and held in cycles

    def build_panels(self) -> None:
        study, folders = stored_study(self.audit), sql_folders()
        unused = [kind for kind in folders if not study.has(kind)]
        Dbt(self.path, self.path.parent, folders).build_panels(unused)

    def check(self) -> None:
        with duckdb.connect(self.path) as db:
            data_docs = self.outputs.reports / "_checks" / self.audit_id
            checks = suites.run_suites(suites_of(self.audit, db), data_docs)
            load_table(db, self.audit_id, "checks", suites.COLUMNS, checks)
            raised = list(alerts.alerts(db, self.audit_id, checks, self.audit.last_event().stops))
            load_table(
                db, self.audit_id, "alerts", alerts.COLUMNS, (a.model_dump() for a in raised)
            )

    def estimate(self) -> None:
        study = stored_study(self.audit)
        with duckdb.connect(self.path) as db, threadpool_limits(1):  # as in loading
            found = [row for kind in kinds_of(study) for row in kind.estimates(db, study)]
            rows = estimates.to_frame(found, study.analysis).to_dict("records")
            load_table(db, self.audit_id, "estimates", estimates.COLUMNS, rows)

    def compare(self) -> None:
        with duckdb.connect(self.path) as db:
            with beside_earlier(db, self.outputs.draft, self.earlier):
                compared = history.History(db, self.audit_id, stored_study(self.audit).drift)
                raised = [*compared.alerts(), *release_alerts.recorded(self.audit)]
            load_table(db, self.audit_id, "history", history.COLUMNS, compared.rows())
            load_table(
                db, self.audit_id, "alerts", alerts.COLUMNS, (a.model_dump() for a in raised)
            )

    def build_results(self) -> None:
        Dbt(self.path, self.path.parent, sql_folders()).build_results()


# Fitting needs no other audit, and so may run on any worker.
FITTING = [Build.load, Build.build_panels, Build.check, Build.estimate]
COMPARING = [Build.compare, Build.build_results]


def suites_of(audit: Audit, db: duckdb.DuckDBPyConnection) -> list[suites.Suite]:
    study = stored_study(audit)
    shared = calls.suites(db, study.alerts.max_invalid_rate)
    return [*shared, *(suite for kind in kinds_of(study) for suite in kind.suites(db))]
