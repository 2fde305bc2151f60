"""Loads one audit from the raw store into the `raw` schema of a new database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from threadpoolctl import threadpool_limits

from citeaudit.core.cores import LARGE_BYTES, processes, usable_cores
from citeaudit.experiments.kind import Experiment
from citeaudit.experiments.kinds import KINDS, stages_of
from citeaudit.pipeline.studies import stored_experiments, stored_study
from citeaudit.warehouse import call_tables
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bundles import derived_tables, load_derived
from citeaudit.warehouse.call_rows import Share, write_share
from citeaudit.warehouse.losses import refuse_damage
from citeaudit.warehouse.tables import Columns, Exported, create_table, load_table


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
    tables = raw_tables()
    with duckdb.connect(database) as db, on_one_thread():
        for name, columns in tables.items():
            create_table(db, name, columns)
        if derived_tables(audit).exists():
            load_derived(db, audit)
            return
        running = stored_experiments(audit)
        with _reading_calls(audit, running, database.parent) as shares:
            refuse_damage(audit)
            call_tables.load_audit_and_models(db, audit, stored_study(audit))
            call_tables.load_calls(db, audit.audit_id, shares())
        for experiment in running:
            for name, rows in experiment.rows(db).items():
                load_table(db, audit.audit_id, name, tables[name], rows)


@contextmanager
def _reading_calls(
    audit: Audit, running: list[Experiment], scratch: Path
) -> Iterator[Callable[[], list[Share]]]:
    """Yields a function that waits for their rows. Other cores begin at once on a large audit."""
    count = usable_cores() if sum(audit.sizes().values()) > LARGE_BYTES else 1
    with TemporaryDirectory(dir=scratch) as folder:
        shares = [Share(Path(folder), number, count) for number in range(count)]
        if count == 1:
            yield lambda: [write_share(audit, stages_of(running), shares[0])]
            return
        with processes(count) as pool:
            yield partial(list, pool.map(partial(_write_share_elsewhere, audit), shares))


def _write_share_elsewhere(audit: Audit, share: Share) -> Share:
    return write_share(audit, stages_of(stored_experiments(audit)), share)
