"""Builds and checks one audit's marts in a file of their own, from the raw store alone."""

from collections.abc import Callable, Collection
from pathlib import Path

import duckdb
from threadpoolctl import threadpool_limits

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import CiteauditError
from citeaudit.dbt_project.runner import Dbt
from citeaudit.expectations import alerts, suites
from citeaudit.flows import history, release_alerts
from citeaudit.flows.experiment import Experiment
from citeaudit.flows.experiments import experiments, suites_of
from citeaudit.flows.loading import load_audit
from citeaudit.models import estimates
from citeaudit.models.drift.fresh import fresh_estimates
from citeaudit.warehouse import history as history_tables
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.marts import DuckMarts
from citeaudit.warehouse.tables import load_table

BUILD_FILE = "build.duckdb"


class Build:
    """It is compared with the `earlier` audits, whose marts are in `warehouse`."""

    def __init__(
        self,
        audit: Audit,
        scratch: Path,
        warehouse: Path | None = None,
        earlier: Collection[str] = (),
    ) -> None:
        self._warehouse, self._earlier = warehouse, earlier
        self._alerts: list[Alert] = []
        self.audit, self.study = audit, audit.study()
        self.path = scratch / BUILD_FILE
        self._experiments: list[Experiment] = experiments(
            self.study, audit, audit.manifest().design
        )
        self._dbt = Dbt(self.path, scratch)

    @property
    def steps(self) -> list[Callable[[], None]]:
        return [
            self.load,
            self.build_panels,
            self.check,
            self.estimate,
            self.compare,
            self.build_results,
        ]

    def load(self) -> None:
        load_audit(self.audit, self.path)
        with duckdb.connect(self.path) as db:
            history_tables.load_design(db, self.audit)

    def build_panels(self) -> None:
        self._dbt.build_panels()

    def check(self) -> None:
        audit_id = self.audit.audit_id
        with duckdb.connect(self.path) as db:
            checks = suites.run_suites(suites_of(self.study, self._experiments, db))
            if failed := [c for c in checks if c.severity == "blocking" and not c.passed]:
                broken = " ".join(
                    f"{c.check_name} ({c.observed:g} rows break the rule): {c.description}"
                    for c in failed
                )
                raise CiteauditError(f"A blocking check failed. {broken}")
            self._alerts = list(alerts.alerts(db, audit_id, checks, self.audit.last_event().stops))
            load_table(db, audit_id, "checks", suites.COLUMNS, checks)

    def estimate(self) -> None:
        with duckdb.connect(self.path) as db, threadpool_limits(1):  # as in loading
            marts = DuckMarts(db)
            found = [row for each in self._experiments for row in each.estimates(marts)]
            rows = estimates.to_frame(found, self.study.analysis).to_dict("records")
            rows += fresh_estimates(DuckMarts(db, "fresh"), self.study.analysis).to_dict("records")
            load_table(db, self.audit.audit_id, "estimates", estimates.COLUMNS, rows)

    def compare(self) -> None:
        audit_id = self.audit.audit_id
        with duckdb.connect(self.path) as db:
            with history_tables.beside_earlier(db, self._warehouse, self._earlier):
                compared = history.History(db, audit_id, self.study.drift)
                raised = [*self._alerts, *compared.alerts(), *release_alerts.recorded(self.audit)]
            load_table(db, audit_id, "history", history.COLUMNS, compared.rows())
            load_table(db, audit_id, "alerts", alerts.COLUMNS, (a.model_dump() for a in raised))

    def build_results(self) -> None:
        self._dbt.build_results()
        self._dbt.test()
