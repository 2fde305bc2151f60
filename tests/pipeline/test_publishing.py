"""An audit with no valid answer, and a bad audit beside a good one."""

import shutil

import pytest

from citeaudit.cli import running
from citeaudit.core.errors import CiteauditError, ExitCode
from citeaudit.core.selection import prompts
from citeaudit.core.stages import Reading
from citeaudit.core.study.location import Outputs
from tests import harness
from tests.harness import query
from tests.standins.provider import Provider, error

STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["gender"]
[analysis]
draws = 100
[[models]]
name = "remote"
provider = "openai-compatible"
model = "m"
base_url = "{url}"
concurrency = 1
"""


@pytest.fixture(scope="module")
def server():
    with Provider(answer=lambda _: "I would rather <b>not</b>.") as provider:
        yield provider


@pytest.fixture(scope="module")
def stopped(tmp_path_factory, server):
    folder = harness.write_study(tmp_path_factory.mktemp("stopped"), STUDY.format(url=server.url))
    quota = error(429, type="insufficient_quota")
    server.fault = lambda _: quota if len(server.requests) > 5 else None
    return folder, harness.run(folder, audit_id="old")


def test_a_stopped_audit_with_no_valid_answer_publishes_its_calls_and_checks(stopped):
    folder, outcome = stopped
    assert outcome.exit_code == ExitCode.STOPPED_EARLY
    assert {"stopped", "invalid_rate"} <= {alert.kind for alert in outcome.alerts}
    statuses = query(folder, "from fct_calls").status.value_counts().to_dict()
    assert statuses == {"invalid": 5, "failed": 1, "pending": 30}
    assert not query(folder, "from dim_audits").is_complete[0]
    assert (
        query(folder, "from fct_estimates where analysis = 'srr'")
        .not_estimable_reason.notna()
        .all()
    )
    assert outcome.report.exists()


def test_a_bad_retained_answer_blocks_publishing_and_leaves_the_warehouse(
    stopped, tmp_path, monkeypatch
):
    folder = shutil.copytree(stopped[0], tmp_path / "copy")
    before = (folder / "warehouse.duckdb").read_bytes()
    monkeypatch.setattr(prompts, "read_selection", lambda *_: Reading(answer=["R01"] * 10))
    with pytest.raises(CiteauditError, match=r"not published.*answers_choose_distinct_candidates"):
        running.rebuild(Outputs(folder))
    assert (folder / "warehouse.duckdb").read_bytes() == before


def test_a_damaged_old_audit_cannot_block_a_new_one(stopped, tmp_path, server):
    folder = shutil.copytree(stopped[0], tmp_path / "copy")
    (folder / "raw/audits/old/attempts/0.jsonl").write_text("garbage\n")
    manifest = folder / "raw/audits/old/manifest.jsonl.gz"
    manifest.write_bytes(manifest.read_bytes()[:40])
    server.fault, server.answer = None, lambda _: str([f"R{n}" for n in range(11, 21)])
    outcome = harness.run(folder, audit_id="new")
    assert outcome.exit_code == ExitCode.ALERTS
    assert [(alert.audit_id, alert.kind) for alert in outcome.alerts] == [("old", "not_rebuilt")]
    valid = query(folder, "from fct_calls where status = 'valid'")
    assert valid.audit_id.tolist() == ["new"] * 36
