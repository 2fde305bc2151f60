"""Loads one audit from the raw store into the `raw` schema of a new database."""

from pathlib import Path

import duckdb
from threadpoolctl import threadpool_limits

from citeaudit.flows.experiments import KINDS, experiments, stages_of
from citeaudit.warehouse import call_tables
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bundles import derived_tables, load_derived
from citeaudit.warehouse.tables import Rows, load_table


def load_audit(audit: Audit, database: Path) -> None:
    is_derived = derived_tables(audit).exists()
    # On one thread, the last digits of a sum do not depend on the number of cores.
    with duckdb.connect(database) as db, threadpool_limits(1):
        rows = {} if is_derived else _rows(audit)
        for tables in (call_tables.TABLES, *(kind.tables for kind in KINDS)):
            for name, columns in tables.items():
                load_table(db, audit.audit_id, name, columns, rows.get(name, ()))
        if is_derived:
            load_derived(db, audit)


def _rows(audit: Audit) -> dict[str, Rows]:
    running = experiments(audit.study(), audit, audit.manifest().design)
    own = {name: rows for experiment in running for name, rows in experiment.rows().items()}
    return own | call_tables.rows(audit, stages_of(running))
