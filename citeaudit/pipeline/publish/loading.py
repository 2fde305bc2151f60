"""Loads one audit from the raw store into the `raw` schema of a new database."""

from pathlib import Path

import duckdb
from threadpoolctl import threadpool_limits

from citeaudit.experiments.kinds import KINDS, experiments, stages_of
from citeaudit.warehouse import call_tables
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bundles import derived_tables, load_derived
from citeaudit.warehouse.tables import create_table, load_table

_TABLES = call_tables.TABLES | {name: each for kind in KINDS for name, each in kind.tables.items()}


def load_audit(audit: Audit, database: Path) -> None:
    # On one thread, the last digits of a sum do not depend on the number of cores.
    with duckdb.connect(database) as db, threadpool_limits(1):
        for name, columns in _TABLES.items():
            create_table(db, name, columns)
        if derived_tables(audit).exists():
            load_derived(db, audit)
            return
        running = experiments(audit.study(), audit, audit.manifest().design)
        call_tables.load_calls(db, audit, stages_of(running))
        for experiment in running:
            for name, rows in experiment.rows(db).items():
                load_table(db, audit.audit_id, name, _TABLES[name], rows)
