"""What raw/ has lost is named, and is neither published without nor bought again."""

import json
import shutil
from pathlib import Path

import duckdb
import pytest

from citeaudit.cli import running
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.state import State, state_of
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import open_warehouse
from tests.harness import collect, status_of
from tests.standins.billing import CALLS, write_paid_study
from tests.standins.webhook import Webhook


def halve(audit, log):
    path = max(audit.path.glob(f"{log}/*"), key=lambda each: each.stat().st_size)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def pretend_published(folder, audit):
    """All of a warehouse that these guards read."""
    with duckdb.connect(Outputs(folder).warehouse) as db:
        db.execute(
            """create schema marts;
            create table marts.fct_alerts (audit_id text, model_name text, kind text, subject text);
            create table marts.dim_audits as select ? as audit_id, 1 as created_at""",
            [audit.audit_id],
        )
        rows = "select ? as audit_id, unnest(range(?)) as attempt_id"
        db.execute(
            f"create table marts.fct_attempts as {rows}", [audit.audit_id, audit.count("attempts")]
        )
    audit.note_published()


@pytest.fixture
def audit(tmp_path, billing):
    return collect(write_paid_study(tmp_path, billing.entry("a", "m"))).audit


@pytest.fixture
def format_1(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "format-1.zip", tmp_path)
    return Audit(RawStore(tmp_path / "raw"), "2026-12")


@pytest.mark.parametrize("log", ["attempts", "calls", "intents"])
def test_a_half_copied_log_is_named_by_every_command(tmp_path, billing, audit, log):
    name = halve(audit, log).name
    assert "is damaged" in status_of(tmp_path).splitlines()[0]
    assert name in status_of(tmp_path)
    for command in (collect, lambda folder: running.rebuild(Outputs(folder))):
        with pytest.raises(CiteauditError, match=f"{name} has .* of its .* bytes. Restore"):
            command(tmp_path)
    assert (len(billing.charges), Outputs(tmp_path).warehouse.exists()) == (CALLS, False)


def test_with_no_backup_only_what_was_lost_is_bought_again(tmp_path, billing, audit):
    pretend_published(tmp_path, audit)
    halve(audit, "attempts")
    lost = CALLS - audit.count("attempts")
    collect(tmp_path, accepts_loss=True).audit.note_published()
    assert (len(billing.charges), state_of(audit)) == (CALLS + lost, State.COMPLETE)


def test_a_killed_run_cannot_have_left_more_unanswered_than_it_had_in_flight(tmp_path, audit):
    max(audit.path.glob("runs/*")).unlink()
    assert state_of(audit) == State.COLLECTING
    halve(audit, "attempts")
    assert "lacks the replies to" in status_of(tmp_path)


def test_an_older_backup_is_told_from_the_audit_that_was_published(tmp_path, billing, audit):
    backup = shutil.copytree(audit.path, tmp_path / "backup")
    collect(write_paid_study(tmp_path, billing.entry("a", "m"), billing.entry("b", "n")))
    pretend_published(tmp_path, audit)
    shutil.rmtree(audit.path)
    shutil.move(backup, audit.path)
    with pytest.raises(CiteauditError, match="36 of the 72 records that were published"):
        collect(tmp_path)


@pytest.mark.parametrize(
    ("log", "words"), [("attempts", "attempts/ lacks"), ("calls", "calls/ lacks")]
)
def test_an_audit_of_format_1_is_checked_by_its_own_records(tmp_path, format_1, log, words):
    assert state_of(format_1) == State.COMPLETE
    halve(format_1, log)
    assert words in status_of(tmp_path)
    shutil.rmtree(format_1.path / "intents")
    assert state_of(format_1) == State.DAMAGED


def test_an_audit_of_format_1_that_left_a_model_out_is_not_complete(format_1):
    log = max(format_1.path.glob("studies/*"))
    study = json.loads(log.read_text())
    study["models"].append(study["models"][0] | {"name": "unasked"})
    log.write_text(json.dumps(study) + "\n")
    assert state_of(format_1) == State.HELD


@pytest.mark.parametrize("witness", ["warehouse", "report"])
def test_without_raw_the_schedule_buys_nothing_and_says_so(tmp_path, billing, audit, witness):
    if witness == "warehouse":
        pretend_published(tmp_path, audit)
    else:
        (tmp_path / "reports" / audit.audit_id).mkdir(parents=True)
        (tmp_path / "reports" / audit.audit_id / "index.html").touch()
    shutil.rmtree(tmp_path / "raw")
    with Webhook() as hook:
        write_paid_study(
            tmp_path, billing.entry("a", "m"), alerts={"notify": f"json://{hook.address}"}
        )
        for command in (
            running.serve_once,
            collect,
            lambda folder: running.rebuild(Outputs(folder)),
        ):
            with pytest.raises(CiteauditError, match=f"audit {audit.audit_id}. Restore raw/"):
                command(tmp_path)
    assert (len(hook.messages), len(billing.charges)) == (1, CALLS)
    assert not (tmp_path / "raw").exists()
    assert "Restore raw/" in status_of(tmp_path)


def test_without_a_warehouse_the_advice_is_the_free_command(tmp_path, audit):
    with pytest.raises(BadInputError, match="`citeaudit rebuild` makes it"):
        open_warehouse(Outputs(tmp_path).warehouse)
