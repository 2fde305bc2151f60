"""Builds and checks one audit's marts in a file of their own, from the raw store alone.

Each step imports its own slow libraries, so that the first call to a model need not wait for them.
"""

import gc
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from citeaudit.core.alerts import Alert
from citeaudit.core.study.location import Outputs
from citeaudit.core.waiting import step
from citeaudit.dbt_project import DATABASE_FILE
from citeaudit.experiments.kinds import KINDS, kinds_of, sql_folders
from citeaudit.pipeline.collect import release_alerts
from citeaudit.pipeline.publish import helper
from citeaudit.pipeline.publish.estimating import estimates_of, is_shared
from citeaudit.pipeline.publish.loading import load_audit
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.history import beside_earlier, load_design
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.tables import load_table

if TYPE_CHECKING:
    from citeaudit.expectations.suites import Suite

_FOR_CHECKING = ("citeaudit.expectations.calls", "citeaudit.pipeline.publish.history")
_FOR_REPORTING = ("citeaudit.report.pages",)
_FOR_ESTIMATING = ("citeaudit.models.estimates", "statsmodels.discrete.discrete_model")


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
        for each in COMPARING if self.is_fitted else FITTING + COMPARING:
            each(self)

    def load(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)  # a killed worker leaves its files
        self.path.parent.mkdir(parents=True)
        if is_shared(self.audit):
            helper.begin(_import_modules, *_FOR_ESTIMATING)
        with self._step("reading the answers"), _collected_after():
            load_audit(self.audit, self.path)
            with duckdb.connect(self.path) as db:
                load_design(db, self.audit)

    def build_panels(self) -> None:
        study = stored_study(self.audit)
        unused = [kind.name for kind in KINDS if not study.has(kind.name)]
        with self._step("building and testing the marts"):
            built = helper.begin(helper.build_panels, self.path, sql_folders(), unused)
            _import_modules(*_FOR_CHECKING, *_FOR_ESTIMATING, *_FOR_REPORTING)
            built()

    def check(self) -> None:
        with self._step("checking the answers"), duckdb.connect(self.path) as db:
            from citeaudit.expectations import alerts, suites

            data_docs = self.outputs.reports / "_checks" / self.audit_id
            checks = suites.run_suites(suites_of(self.audit, db), data_docs)
            load_table(db, self.audit_id, "checks", suites.COLUMNS, checks)
            stops = self.audit.last_event().stops
            self._add_alerts(db, list(alerts.alerts(db, self.audit_id, checks, stops)))

    def estimate(self) -> None:
        from citeaudit.models import estimates

        with self._step("estimating"):
            found = estimates_of(self.audit, self.path)
            rows = estimates.to_frame(found, stored_study(self.audit).analysis).to_dict("records")
            with duckdb.connect(self.path) as db:
                load_table(db, self.audit_id, "estimates", estimates.COLUMNS, rows)

    def compare(self) -> None:
        from citeaudit.pipeline.publish import history

        with self._step("comparing with earlier audits"), duckdb.connect(self.path) as db:
            with beside_earlier(db, self.outputs.draft, self.earlier):
                compared = history.History(db, self.audit_id, stored_study(self.audit).drift)
                raised = [*compared.alerts(), *release_alerts.recorded(self.audit)]
            load_table(db, self.audit_id, "history", history.COLUMNS, compared.rows())
            self._add_alerts(db, raised)

    def build_results(self) -> None:
        with self._step("building the marts of results"):
            helper.begin(helper.build_results, self.path, sql_folders())()

    def _add_alerts(self, db: duckdb.DuckDBPyConnection, raised: list[Alert]) -> None:
        from citeaudit.expectations.alerts import COLUMNS

        load_table(db, self.audit_id, "alerts", COLUMNS, (each.model_dump() for each in raised))

    def _step(self, what: str) -> AbstractContextManager[object]:
        return step(f"Audit {self.audit_id}: {what}")


# Fitting needs no other audit, and so may run in any process.
FITTING = [Build.load, Build.build_panels, Build.check, Build.estimate]
COMPARING = [Build.compare, Build.build_results]


def suites_of(audit: Audit, db: duckdb.DuckDBPyConnection) -> list["Suite"]:
    from citeaudit.expectations import calls

    study = stored_study(audit)
    shared = calls.suites(db, study.alerts.max_invalid_rate)
    return [*shared, *(suite for kind in kinds_of(study) for suite in kind.suites(db))]


def _import_modules(*names: str) -> None:
    for name in names:
        import_module(name)


@contextmanager
def _collected_after() -> Iterator[None]:
    """The plan is large, and held in cycles. Only what is made within is looked through."""
    gc.freeze()
    try:
        yield
        gc.collect()
    finally:
        gc.unfreeze()
