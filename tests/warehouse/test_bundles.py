"""A bundle comes from a stranger."""

import gzip

import duckdb
import pytest

from citeaudit.core import user_files
from citeaudit.core.errors import BadInputError
from citeaudit.warehouse import bundles
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore


def test_a_bomb_in_a_bundle_is_refused_and_a_long_record_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(user_files, "MAX_RECORD_BYTES", 1 << 20)
    packed = tmp_path / "raw" / "corpus" / "snapshot.jsonl.gz"
    packed.parent.mkdir(parents=True)
    (tmp_path / bundles.CHECKSUMS).write_bytes(b"\xff")
    packed.write_bytes(gzip.compress(str(list(range(300_000))).encode(), 1))
    bundles.verify_checksums(tmp_path)
    packed.write_bytes(gzip.compress(bytes(100 << 20)))
    with pytest.raises(BadInputError, match="unpacks to over"):
        bundles.verify_checksums(tmp_path)


def test_a_view_among_the_derived_tables_is_never_run(tmp_path):
    audit = Audit(RawStore(tmp_path), "a")
    audit.path.mkdir(parents=True)
    with duckdb.connect(bundles.derived_tables(audit)) as theirs:
        theirs.execute("create schema raw; create table raw.calls as select 1 as n")
        theirs.execute("create table main.works (n int); create view raw.works as select 2 as n")
    with duckdb.connect() as db:
        db.execute(
            "create schema raw; create table raw.calls (n int); create table raw.works (n int)"
        )
        bundles.load_derived(db, audit)
        assert db.execute("from raw.calls union all from raw.works").fetchall() == [(1,)]
