"""A kind of audit that only these tests define goes through the whole pipeline."""

import json
import re
import shutil
from pathlib import Path

import duckdb
import pytest
from typer.testing import CliRunner

import citeaudit
from citeaudit.cli.commands import app
from citeaudit.experiments.kinds import KINDS
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore
from tests.harness import collect, query, run, write_study
from tests.toy.kind import Toy, ToySettings

STUDY = """
toy = {{claims = 200}}
analysis = {{draws = 200}}
models = [{{name = "citer", provider = "simulated", options = {{yes_rate = {rate}}}}}]
"""


@pytest.fixture(scope="module", autouse=True)
def _registered():
    KINDS.append(Toy())
    yield
    KINDS.pop()


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    collect(write_study(folder, STUDY.format(rate=0.8)), audit_id="one")
    return run(write_study(folder, STUDY.format(rate=0)), audit_id="two")


@pytest.fixture
def folder(outcome):
    return outcome.report.parents[2]


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def test_it_is_planned_run_and_estimated(folder):
    assert "Would you cite this?" in command("plan", folder)
    assert query(folder, "select distinct kind from fct_calls").kind.tolist() == ["toy"]
    first, second = query(folder, "from fct_estimates order by audit_id").itertuples()
    answers = [attempt.body for attempt in Audit(RawStore(folder / "raw"), "one").attempts()]
    assert (first.estimate, second.estimate) == (pytest.approx(answers.count("yes") / 2), 0)


def test_it_is_checked_and_watched_for_drift(outcome, folder):
    alerts = {alert.kind: alert.message for alert in outcome.alerts}
    assert alerts.keys() == {"some_yes", "drift"}
    assert "share of claims cited went from" in alerts["drift"]
    assert "share of claims cited" in command("compare", folder, "one", "two", "--only", "toy")


def test_it_is_reported(outcome):
    page = outcome.report.read_text("utf-8")
    for words in ("1 model weighed references", "citer cited 0%.", "Share of claims cited"):
        assert words in page


def test_it_is_exported_and_its_unmarked_text_is_withheld(folder, tmp_path):
    command(
        "export",
        folder,
        "--to",
        tmp_path,
        "--format",
        "csv",
        "--format",
        "latex",
        "--without-texts",
    )
    assert "secret" in (tmp_path / "csv/fct_toy_answers.csv").read_text()
    assert "citer" in (tmp_path / "latex/two/toy.tex").read_text()
    shutil.unpack_archive(tmp_path / "bundle-without-texts.zip", tmp_path / "bundle")
    with duckdb.connect(tmp_path / "bundle/raw/audits/two/derived.duckdb") as db:
        kept = db.sql("select count(distinct item_id), list(distinct claim) from raw.toy_claims")
        assert kept.fetchall() == [(200, ["[withheld]"])]
        assert db.sql("select distinct answer from raw.attempts").fetchall() == [('"no"',)]


def test_a_stored_setting_is_read_as_the_format_that_wrote_it(tmp_path):
    audit = collect(write_study(tmp_path, STUDY.format(rate=1))).audit
    (log,) = audit.path.glob("studies/*")
    older = json.loads(log.read_text()) | {"format": 0, "toy": {"questions": 7}}
    log.write_text(json.dumps(older) + "\n")
    assert stored_study(audit).section(ToySettings).claims == 7


def test_shared_code_and_sql_name_no_kind():
    package = Path(citeaudit.__file__).parent
    shared = [
        *("flows", "pipeline", "warehouse", "references", "ingest/calls", "models/drift"),
        *("report/sections", "dbt_project/models/marts/calls", "dbt_project/models/marts/results"),
    ]
    files = [path for name in shared for path in (package / name).rglob("*")]
    files += [path for name in ("report", "expectations") for path in (package / name).glob("*")]
    code = [
        f for f in files if f.suffix in (".py", ".sql") and f.stem not in ("selection", "masked")
    ]
    named = re.compile(r"""["'._](selection|masked)["'._]""")
    assert len(code) > 50
    assert [path for path in code if named.search(path.read_text("utf-8"))] == []
