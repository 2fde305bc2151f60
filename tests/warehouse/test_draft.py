import subprocess
import sys

import duckdb
import pytest

from citeaudit.core.errors import CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.reading import mart_names, open_warehouse


@pytest.mark.parametrize("second", [{"alert": "a", "target": 1}, {"alert": "b", "target": None}])
def test_rows_with_a_repeated_or_missing_key_replace_nothing(tmp_path, second):
    Outputs(tmp_path).scratch.mkdir(parents=True)
    draft = Draft(Outputs(tmp_path), "v1", reuse=False)
    with duckdb.connect(draft.path) as db:
        db.execute("create schema marts; create table marts.sent (alert varchar, target integer)")
    key, first = ("alert", "target"), {"alert": "a", "target": 1}
    draft.replace_rows("sent", [first, first | {"target": 2}], key)

    with pytest.raises(CiteauditError, match="alert, target do not identify"):
        draft.replace_rows("sent", [first, second], key)
    with duckdb.connect(draft.path) as db:
        assert db.sql("from marts.sent order by all").fetchall() == [("a", 1), ("a", 2)]


ANALYSTS = """
    create table notes (id int primary key); insert into notes values (7);
    create table marts.fct_mine as from marts.fct_a;
    create view doubled as select 2 * n as n from marts.fct_a;
"""


def drafted(outputs, number, version="v1", reuse=True):
    """A draft of one audit, whose one mart holds the number."""
    outputs.scratch.mkdir(parents=True, exist_ok=True)
    build, draft = outputs.scratch / "build.duckdb", Draft(outputs, version, reuse=reuse)
    with duckdb.connect(build) as db:
        db.execute("create schema if not exists marts")
        db.execute(f"create or replace table marts.fct_a as select 'a' as audit_id, {number} as n")
    draft.replace_audit("a", str(number), build)
    return draft


@pytest.mark.parametrize(("version", "reuse"), [("v1", True), ("v2", True), ("v1", False)])
def test_what_an_analyst_made_outlives_a_run_an_upgrade_and_a_rebuild(tmp_path, version, reuse):
    outputs = Outputs(tmp_path)
    drafted(outputs, 1).publish()
    with duckdb.connect(outputs.warehouse) as db:
        db.execute(ANALYSTS)
    drafted(outputs, 5, version, reuse).publish()
    with open_warehouse(outputs.warehouse) as db:
        query = "select fct_a.n, fct_mine.n, doubled.n, id from fct_a, fct_mine, doubled, notes"
        assert db.execute(query).fetchall() == [(5, 1, 10, 7)]
        assert mart_names(db) == ["fct_a"]
    assert list(tmp_path.glob("*.duckdb")) == [outputs.warehouse]


def test_what_is_written_during_or_after_a_run_stays_in_a_file_that_is_named(tmp_path, caplog):
    outputs = Outputs(tmp_path)
    drafted(outputs, 1).publish()
    script = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1]); "
        "db.sql('create table early (n int)'); print(flush=True); input();"
        "db.sql('create table late (n int)'); db.close()"
    )
    command = [sys.executable, "-c", script, outputs.warehouse]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as analyst:
        analyst.stdout.readline()
        drafted(outputs, 2).publish()
        analyst.communicate(b"\n", timeout=60)
    (kept,) = tmp_path.glob("warehouse-before-*.duckdb")
    assert str(kept) in caplog.text
    for path, tables in [(outputs.warehouse, [("early",)]), (kept, [("early",), ("late",)])]:
        with duckdb.connect(path) as db:
            assert db.execute("show tables").fetchall() == tables
