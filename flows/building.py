"""Builds and checks one audit's marts in a file of their own, from the raw store alone."""

from collections.abc import Callable
from pathlib import Path

import duckdb

from citeaudit.core.errors import CiteauditError
from citeaudit.core.stages import Stage
from citeaudit.dbt_project.runner import Dbt
from citeaudit.expectations import alerts, calls, suites
from citeaudit.flows.experiment import Experiment
from citeaudit.flows.experiments import KINDS, experiments
from citeaudit.models import estimates
from citeaudit.warehouse import call_tables
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.marts import DuckMarts
from citeaudit.warehouse.tables import load_table


class Build:
    def __init__(self, audit: Audit, scratch: Path) -> None:
        self.audit, self.study = audit, audit.study()
        self.path = scratch / "build.duckdb"
        self._experiments: list[Experiment] = experiments(
            self.study, audit, audit.manifest().design
        )
        self._dbt = Dbt(self.path, scratch)

    @property
    def steps(self) -> list[Callable[[], None]]:
        return [self.load, self.build_panels, self.check, self.estimate, self.build_results]

    def load(self) -> None:
        stages: dict[str, Stage] = {}
        rows = {}
        for experiment in self._experiments:
            stages |= experiment.stages()
            rows |= experiment.rows()
        rows |= call_tables.rows(self.audit, stages)
        with duckdb.connect(self.path) as db:
            for tables in (call_tables.TABLES, *(kind.tables for kind in KINDS)):
                for name, columns in tables.items():
                    load_table(db, self.audit.audit_id, name, columns, rows.get(name, ()))

    def build_panels(self) -> None:
        self._dbt.build_panels()

    def check(self) -> None:
        audit_id = self.audit.audit_id
        with duckdb.connect(self.path) as db:
            checks = suites.run_suites(
                [
                    *calls.suites(db, self.study.alerts.max_invalid_rate),
                    *(suite for each in self._experiments for suite in each.suites(db)),
                ]
            )
            if failed := [c for c in checks if c.severity == "blocking" and not c.passed]:
                broken = " ".join(
                    f"{c.check_name} ({c.observed:g} rows break the rule): {c.description}"
                    for c in failed
                )
                raise CiteauditError(f"A blocking check failed. {broken}")
            raised = list(alerts.alerts(db, audit_id, checks, self.audit.last_event().stops))
            load_table(db, audit_id, "checks", suites.COLUMNS, checks)
            load_table(db, audit_id, "alerts", alerts.COLUMNS, (a.model_dump() for a in raised))

    def estimate(self) -> None:
        with duckdb.connect(self.path) as db:
            marts = DuckMarts(db)
            found = [row for each in self._experiments for row in each.estimates(marts)]
            rows = estimates.to_frame(found, self.study.analysis).to_dict("records")
            load_table(db, self.audit.audit_id, "estimates", estimates.COLUMNS, rows)

    def build_results(self) -> None:
        self._dbt.build_results()
        self._dbt.test()
