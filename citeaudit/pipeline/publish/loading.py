"""Loads one audit from the raw store into the `raw` schema of a new database."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from threadpoolctl import threadpool_limits

from citeaudit.core.cores import processes, usable_cores
from citeaudit.experiments.kinds import KINDS, stages_of
from citeaudit.pipeline.studies import stored_experiments, stored_study
from citeaudit.warehouse import call_tables
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bundles import derived_tables, load_derived
from citeaudit.warehouse.call_rows import Share, write_share
from citeaudit.warehouse.losses import refuse_damage
from citeaudit.warehouse.tables import Columns, Exported, Rows, create_table, load_table

_SHARE_BYTES = 100 << 20  # of raw files; a process takes seconds to load its libraries and the plan


def raw_tables() -> dict[str, Columns]:
    kinds = [kind.experiment() for kind in KINDS]
    answers = " ".join(
        f"when '{stage}' then {sql}"
        for kind in kinds
        for stage, sql in kind.exported_answers.items()
    )
    stage = "select stage from source.raw.calls where calls.call_id = attempts.call_id"
    answer = Exported("json").keeping(f"if(answer is null, null, case ({stage}) {answers} end)")
    tables = call_tables.TABLES | {
        name: each for kind in kinds for name, each in kind.tables.items()
    }
    return tables | {"attempts": {**tables["attempts"], "answer": answer}}


def on_one_thread() -> Any:
    """So that the last digits of a sum do not depend on the number of cores."""
    import_module("scipy.linalg")  # the limit holds only for the libraries that are loaded
    return threadpool_limits(1)


def load_audit(audit: Audit, database: Path) -> None:
    refuse_damage(audit, is_quick=True)
    with duckdb.connect(database) as db:
        if derived_tables(audit).exists():
            _create_tables(db)
            load_derived(db, audit)
            return
        with TemporaryDirectory(dir=database.parent) as folder:
            _load_raw_files(db, audit, Path(folder))


def _load_raw_files(db: duckdb.DuckDBPyConnection, audit: Audit, scratch: Path) -> None:
    def load(found: dict[str, Rows]) -> None:
        for name, rows in found.items():
            load_table(db, audit.audit_id, name, tables[name], rows)

    with _shares_elsewhere(audit, scratch) as elsewhere, on_one_thread():
        refuse_damage(audit)
        tables, running = _create_tables(db), stored_experiments(audit)
        call_tables.load_audit_and_models(db, audit, stored_study(audit))
        for experiment in running:
            load(experiment.shown_rows())
        shares = list(elsewhere) or [write_share(audit, stages_of(running), Share(scratch))]
    call_tables.load_calls(db, audit.audit_id, shares)
    with on_one_thread():
        for experiment in running:
            load(experiment.answer_rows(db))


def _create_tables(db: duckdb.DuckDBPyConnection) -> dict[str, Columns]:
    tables = raw_tables()
    for name, columns in tables.items():
        create_table(db, name, columns)
    return tables


@contextmanager
def _shares_elsewhere(audit: Audit, scratch: Path) -> Iterator[Iterable[Share]]:
    """Other processes begin at once on the calls of a large audit. A small one has no shares."""
    count = min(usable_cores(), sum(audit.sizes().values()) // _SHARE_BYTES)
    if count < 2:
        yield ()
        return
    shares = [Share(scratch, number, count) for number in range(count)]
    with processes(count) as pool:
        yield pool.map(partial(_write_share_elsewhere, audit), shares)


def _write_share_elsewhere(audit: Audit, share: Share) -> Share:
    return write_share(audit, stages_of(stored_experiments(audit)), share)
