import duckdb

from citeaudit.dbt_project.runner import PROJECT, Dbt
from citeaudit.flows.experiments import KINDS
from citeaudit.warehouse import call_tables
from citeaudit.warehouse.tables import load_table


def test_every_dbt_unit_test_passes(tmp_path):
    database = tmp_path / "build.duckdb"
    with duckdb.connect(database) as db:
        for tables in (call_tables.TABLES, *(kind.tables for kind in KINDS)):
            for name, columns in tables.items():
                load_table(db, "empty", name, columns, ())
    dbt = Dbt(database, tmp_path)
    dbt.build_panels()
    written = sum(path.read_text().count("\n    given:") for path in PROJECT.rglob("*.yml"))
    assert dbt.test("unit") == written >= 5
