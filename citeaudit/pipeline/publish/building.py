"""Builds and checks one audit's marts in a file of their own, from the raw store alone."""

import gc
import shutil
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from threadpoolctl import threadpool_limits

from citeaudit.core.study.location import Outputs
from citeaudit.dbt_project.runner import DATABASE_FILE, Dbt
from citeaudit.expectations import alerts, suites
from citeaudit.experiments.kind import Experiment
from citeaudit.experiments.kinds import SQL_FOLDERS, experiments, suites_of
from citeaudit.models import estimates
from citeaudit.models.selection.fresh import fresh_estimates
from citeaudit.pipeline.collect import release_alerts
from citeaudit.pipeline.publish import history
from citeaudit.pipeline.publish.loading import load_audit
from citeaudit.warehouse import history as history_tables
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.marts import DuckMarts
from citeaudit.warehouse.tables import load_table

Perform = Callable[[Callable[[], Any]], Any]  # runs one step, for instance as a Prefect task

_one_at_a_time = threading.Lock()  # dbt keeps its state in globals


def directly(step: Callable[[], Any]) -> Any:
    return step()


@dataclass(frozen=True)
class Build:
    """`fit` needs no other audit, and so may run on any worker. `conclude` comes after it."""

    audit: Audit
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / DATABASE_FILE

    def fit(self, perform: Perform = directly) -> None:
        with _one_at_a_time:
            shutil.rmtree(self.folder, ignore_errors=True)  # a killed worker leaves its files
            self.folder.mkdir(parents=True)
            for step in (self.load, self.build_panels, self.check, self.estimate):
                perform(step)

    def conclude(
        self, warehouse: Path, earlier: Collection[str], perform: Perform = directly
    ) -> None:
        """Compare it with the `earlier` audits, whose marts are in `warehouse`."""

        def compare() -> None:
            self._compare(warehouse, earlier)

        with _one_at_a_time:
            perform(compare)
            perform(self.build_results)

    def load(self) -> None:
        load_audit(self.audit, self.path)
        with duckdb.connect(self.path) as db:
            history_tables.load_design(db, self.audit)
        gc.collect()  # the plan is large, and held in cycles

    def build_panels(self) -> None:
        Dbt(self.path, self.folder, SQL_FOLDERS).build_panels()

    def check(self) -> None:
        audit_id = self.audit.audit_id
        with duckdb.connect(self.path) as db:
            data_docs = Outputs(self.audit.store.path.parent).reports / "_checks" / audit_id
            found = suites_of(self.audit.study(), self._experiments(), db)
            checks = suites.run_suites(found, data_docs)
            load_table(db, audit_id, "checks", suites.COLUMNS, checks)
            raised = list(alerts.alerts(db, audit_id, checks, self.audit.last_event().stops))
            load_table(db, audit_id, "alerts", alerts.COLUMNS, (a.model_dump() for a in raised))

    def estimate(self) -> None:
        settings = self.audit.study().analysis
        with duckdb.connect(self.path) as db, threadpool_limits(1):  # as in loading
            marts = DuckMarts(db)
            found = [row for each in self._experiments() for row in each.estimates(marts)]
            rows = estimates.to_frame(found, settings).to_dict("records")
            rows += fresh_estimates(DuckMarts(db, "fresh"), settings).to_dict("records")
            load_table(db, self.audit.audit_id, "estimates", estimates.COLUMNS, rows)

    def _compare(self, warehouse: Path, earlier: Collection[str]) -> None:
        audit_id = self.audit.audit_id
        with duckdb.connect(self.path) as db:
            with history_tables.beside_earlier(db, warehouse, earlier):
                compared = history.History(db, audit_id, self.audit.study().drift)
                raised = [*compared.alerts(), *release_alerts.recorded(self.audit)]
            load_table(db, audit_id, "history", history.COLUMNS, compared.rows())
            load_table(db, audit_id, "alerts", alerts.COLUMNS, (a.model_dump() for a in raised))

    def build_results(self) -> None:
        Dbt(self.path, self.folder, SQL_FOLDERS).build_results()

    def _experiments(self) -> list[Experiment]:
        return experiments(self.audit.study(), self.audit, self.audit.manifest().design)
