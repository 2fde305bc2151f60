"""A bundle comes from a stranger."""

import gzip
import shutil

import duckdb
import pytest

from citeaudit.core import user_files
from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse import bundles
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.origin import claim, is_own, refuse_traps
from citeaudit.warehouse.raw import RawStore


def test_a_bomb_in_a_bundle_is_refused_and_a_long_record_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(user_files, "MAX_RECORD_BYTES", 1 << 20)
    packed = tmp_path / "raw" / "corpus" / "snapshot.jsonl.gz"
    packed.parent.mkdir(parents=True)
    packed.write_bytes(gzip.compress(str(list(range(300_000))).encode(), 1))
    refuse_traps(Outputs(tmp_path))
    packed.write_bytes(gzip.compress(bytes(100 << 20)))
    with pytest.raises(BadInputError, match="unpacks to over"):
        refuse_traps(Outputs(tmp_path))


def test_checksums_that_are_not_text_raise_no_error(tmp_path):
    (tmp_path / bundles.CHECKSUMS).write_bytes(b"\xff")
    assert bundles.verify_checksums(tmp_path) is None


def test_a_claim_moves_with_its_folder_but_cannot_be_packed_or_copied(tmp_path):
    (tmp_path / "mine").mkdir()
    claim(Outputs(tmp_path / "mine"))
    archive = shutil.make_archive(tmp_path / "sent", "tar", tmp_path / "mine")
    shutil.unpack_archive(archive, tmp_path / "unpacked")
    shutil.copytree(tmp_path / "mine", tmp_path / "copied")
    (tmp_path / "mine").rename(tmp_path / "moved")
    owned = [is_own(Outputs(tmp_path / name)) for name in ("moved", "unpacked", "copied")]
    assert owned == [True, False, False]


@pytest.mark.parametrize("link", [".citeaudit", "reports", "reports/2026-12/.index.html.partial"])
def test_a_link_where_a_rebuild_writes_is_refused(tmp_path, link):
    path = tmp_path / "bundle" / link
    path.parent.mkdir(parents=True)
    path.symlink_to(tmp_path / "elsewhere")
    with pytest.raises(BadInputError, match="is a link"):
        refuse_traps(Outputs(tmp_path / "bundle"))


@pytest.mark.parametrize("code", ["view mine as select 1", "macro mine(x) as x"])
def test_a_warehouse_with_queries_in_it_is_built_upon_only_by_its_owner(tmp_path, code):
    outputs = Outputs(tmp_path)
    with duckdb.connect(outputs.warehouse) as db:
        db.execute(f"create {code}")
    with pytest.raises(BadInputError, match="view or macro 'mine'"):
        refuse_traps(outputs)
    claim(outputs)
    refuse_traps(outputs)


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
