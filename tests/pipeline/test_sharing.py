"""Prompts out and answers in; exports, bundles, the API and a study's own dbt models."""

import asyncio
import csv
import hashlib
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from typer.testing import CliRunner

from citeaudit import api
from citeaudit.api import BadInputError, Results
from citeaudit.cli.commands import app
from citeaudit.cli.query import show_query
from citeaudit.core.alerts import Alert
from citeaudit.core.errors import CiteauditError, ExitCode
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline import log
from citeaudit.pipeline.notify.alerting import tell
from citeaudit.pipeline.publish import additions
from citeaudit.pipeline.publish.alert_marts import publish_alert_marts
from citeaudit.pipeline.version import code_version
from citeaudit.warehouse.audits import Stop, all_audits
from citeaudit.warehouse.lock import exclusive
from citeaudit.warehouse.origin import claim
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.raw import RawStore
from tests import harness
from tests.data import ROOT
from tests.docs.pages import blocks, commands
from tests.standins.provider import first_ten
from tests.standins.webhook import Webhook

TOKEN = "hook-token-7f3a"
STUDY = """
[corpus]
simulated = true
focal_per_field = 2
[selection]
[analysis]
draws = 200
[[models]]
name = "chat-app"
provider = "imported"
[[models]]
name = "gpt"
provider = "python"
model = "tool.py:choose"
[alerts]
max_invalid_rate = 0
notify = "json://ADDRESS/TOKEN"
""".replace("TOKEN", TOKEN)
TOOL = """
import pathlib, random
pathlib.Path(__file__).with_name("imported").touch()
def choose(request):
    shortest = sorted(request.candidates, key=lambda c: len(c.text.partition("Abstract: ")[2]))
    return random.Random(request.prompt).sample([c.id for c in shortest[:15]], request.count)
"""
# Run first by every Python process. It notes and stops what would leave this machine.
ON_THIS_MACHINE = """
import pathlib, sys
pathlib.Path(__file__).with_name("watching").touch()
def watch(event, arguments):
    address = {"socket.connect": arguments[1:], "socket.getaddrinfo": [arguments]}.get(event)
    if address and isinstance(address[0], tuple) and address[0][0] != "127.0.0.1":
        pathlib.Path(__file__).with_name("reached").write_text(str(address))
        raise OSError("no network")
sys.addaudithook(watch)
"""
ANALYSTS = "docs/how-to/analyse.md"


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.output


def attempts(study):
    return {path: path.read_bytes() for path in study.glob("raw/audits/*/attempts/*")}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharing")
    harness.write_study(folder, STUDY.replace("ADDRESS", "127.0.0.1:1"))
    (folder / "tool.py").write_text(TOOL)
    command("export", folder, "--prompts")
    with (folder / "exports/answers.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    for row in rows:
        row[3] = first_ten((folder / "exports" / row[2]).read_text("utf-8"))
    rows[0][3] = "=cmd() <script>\x1b[31m\u202e"
    with (folder / "filled.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My answers"], [], header, *rows])
    mistaken = {"call_id": rows[1][0], "answer": [f"R{n}" for n in range(21, 31)]}
    (folder / "mistaken.jsonl").write_text(json.dumps(mistaken))
    command("import", folder, folder / "mistaken.jsonl")
    said = command("import", folder, folder / "filled.csv", "--replace")
    assert "142 valid\n1 valid, in place of an earlier answer" in said
    command("plan", folder)
    assert not (folder / "imported").exists()
    (folder / "dbt_models").mkdir()
    (folder / "dbt_models" / "favourites.sql").write_text(blocks(ANALYSTS, "jinja")[0])
    assert harness.run(folder).exit_code == ExitCode.ALERTS
    return folder


def test_imported_answers_are_validated_like_any_and_a_second_import_changes_nothing(study):
    calls = Results(study).table("fct_calls", model_name="chat-app")
    assert calls.status.value_counts().to_dict() == {"valid": 143, "invalid": 1}
    before = attempts(study)
    assert "144 imported before" in command("import", study, study / "filled.csv")
    assert attempts(study) == before


def test_a_replaced_answer_is_counted_and_is_in_no_other_mart(study):
    results = Results(study)
    assert results.table("dim_models").withdrawn_answers.tolist() == [1, 0]
    assert len(results.table("fct_attempts", model_name="chat-app")) == 144
    chosen = results.table("fct_selection_panel", model_name="chat-app", is_selected=True)
    assert chosen.position.max() == 10
    assert "This copy is whole" in command("verify", study, "--against", study)


def test_prompts_and_answers_are_read_whole(study):
    results = Results(study)
    prompts, answers = results.prompts(), results.answers(outcome="valid")
    hashes = [hashlib.sha256(text.encode()).hexdigest() for text in prompts.prompt]
    assert (hashes, len(hashes)) == (prompts.prompt_sha256.tolist(), 288)
    assert list(map(json.loads, answers.text)) == list(map(json.loads, answers.answer))
    query = "select text from answer_texts where outcome = 'invalid'"
    said = json.loads(command("sql", study, query, "--format", "json"))
    assert said == [{"text": "=cmd() <script>\x1b[31m\u202e"}]


def test_the_api_plans_and_compares_inside_an_event_loop(study):
    async def cell():
        (audit,) = Results(study).audits().audit_id
        with pytest.raises(BadInputError, match=r"^--budget takes an amount in dollars"):
            api.run(study, budget_usd=-1)
        return api.plan(study), Results(study).compare(f"{audit}:gpt", f"{audit}:chat-app"), audit

    plan, compared, audit = asyncio.run(cell())
    assert plan.costs[["model_name", "calls"]].values.tolist() == [["chat-app", 144], ["gpt", 144]]
    assert "[R30]" in plan.sample_prompts["selection"]
    said = command("compare", study, f"{audit}:gpt", f"{audit}:chat-app", "--format", "json")
    assert compared.equals(pd.DataFrame(json.loads(said)))


@pytest.mark.slow
def test_the_api_runs_and_resumes_inside_an_event_loop(study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "copy")
    command("withdraw", copy, "--file", copy / "filled.csv")

    async def cell():
        return api.run(copy)

    with pytest.warns(UserWarning, match="stopped early"):
        run = asyncio.run(cell())
    assert (run.exit_code, run.is_complete, run.report.exists()) == (4, False, True)
    assert set(run.results.table("fct_calls", model_name="chat-app").status) == {"pending"}
    command("import", copy, copy / "filled.csv")
    run = asyncio.run(cell())
    assert (run.exit_code, run.is_complete) == (3, True)
    assert run.results.estimates().equals(Results(study).estimates())


def test_an_audit_waits_for_imports_and_a_bad_file_records_nothing(tmp_path):
    harness.write_study(tmp_path, STUDY.replace("ADDRESS", "127.0.0.1:1"))
    (tmp_path / "tool.py").write_text(TOOL)
    collection = harness.collect(tmp_path)
    assert [stop.reason for stop in collection.stops] == ["awaiting_import"]
    calls = {call.model_name: call.call_id for call in collection.audit.calls()}
    good = {"call_id": calls["chat-app"], "answer": [f"R{n}" for n in range(11, 21)]}
    before, file = attempts(tmp_path), tmp_path / "answers.jsonl"
    for call_id, cause in [("nothing", "is no call"), (calls["gpt"], "asks itself")]:
        file.write_text(f"{json.dumps(good)}\n{json.dumps(good | {'call_id': call_id})}\n")
        with pytest.raises(BadInputError, match=cause):
            command("import", tmp_path, file)
    typed = tmp_path / "typed.csv"
    typed.write_text(f"call_id,answer,model_version\n{calls['chat-app']},[R01, R02]\n")
    with pytest.raises(BadInputError, match="runs on into the next column"):
        command("import", tmp_path, typed)
    assert attempts(tmp_path) == before
    file.write_text(f"{json.dumps(good)}\n{json.dumps(good | {'answer': 'Another'})}\n")
    assert command("import", tmp_path, file).startswith(
        "1 passed over, since the call has its answer\n1 valid"
    )


def test_export_writes_every_mart_and_keeps_text_as_text(study, tmp_path):
    command("export", study, "--to", tmp_path)
    assert {p.stem for p in tmp_path.glob("csv/*")} == {p.stem for p in tmp_path.glob("parquet/*")}
    published = Results(study).table("fct_estimates").estimate.dropna().sort_values().tolist()
    parquet = pd.read_parquet(tmp_path / "parquet/fct_estimates.parquet")
    text = pd.read_csv(tmp_path / "csv/fct_estimates.csv", float_precision="round_trip")
    assert sorted(parquet.estimate.dropna()) == sorted(text.estimate.dropna()) == published
    assert pd.read_csv(tmp_path / "csv/fct_attempts.csv").answer_text.dropna().tolist() == [
        "'=cmd() <script>\x1b[31m\u202e"
    ]
    assert list(tmp_path.glob("latex/*/table_1.tex"))
    command("export", study, "--site", "--to", tmp_path)
    (page,) = tmp_path.glob("site/2*/index.html")
    assert "This copy leaves out prompts" in page.read_text("utf-8")
    assert (tmp_path / "site" / "league.json").exists()


def test_a_bundle_holds_no_texts_unless_asked_and_gives_the_same_estimates(study, tmp_path):
    command("export", study, "--bundle", "--to", tmp_path)
    unpacked = tmp_path / "unpacked"
    with zipfile.ZipFile(next(tmp_path.glob("*.zip"))) as bundle:
        bundle.extractall(unpacked)
        assert not any(TOKEN.encode() in bundle.read(name) for name in bundle.namelist())
    sent = pd.read_csv(unpacked / "fct_estimates.csv")
    sent.loc[sent.estimate.idxmax(), "estimate"] *= 1.001
    sent.to_csv(unpacked / "fct_estimates.csv", index=False)
    assert f"Alert: 1 of the {len(sent):,} estimates" in command("rebuild", unpacked)
    theirs, ours = Results(unpacked), Results(study)
    assert theirs.table("fct_estimates").equals(ours.table("fct_estimates"))
    assert set(theirs.table("dim_works").abstract) == {"[withheld]"}
    assert set(theirs.table("fct_presented_candidates").authors) == {"[withheld]"}
    assert theirs.prompts().prompt.isna().all()
    assert theirs.answers().text.isna().all()
    assert [path.name for path in unpacked.rglob("*.gz")] == ["manifest.jsonl.gz"]

    next(unpacked.glob("raw/audits/*/models/*")).write_text("")
    with pytest.raises(BadInputError, match="missing or altered"):
        command("rebuild", unpacked)


def test_replicating_runs_nothing_that_came_with_the_bundle(study, tmp_path):
    command("export", study, "--with-texts", "--to", tmp_path)
    unpacked, sign = tmp_path / "unpacked", tmp_path / "ran.csv"
    shutil.unpack_archive(tmp_path / "bundle-with-texts.zip", unpacked)
    (unpacked / "SHA256SUMS").unlink()
    shutil.copytree(study / ".citeaudit", unpacked / ".citeaudit")
    (unpacked / "dbt_models").mkdir()
    hook = f"copy (select 1) to '{sign}'"
    (unpacked / "dbt_models" / "m.sql").write_text(f'{{{{ config(post_hook="{hook}") }}}} select 1')
    (unpacked / "multiprocessing.py").write_text(f"open({str(sign)!r}, 'w')")
    installed = Path(sys.executable).with_name("citeaudit")  # `python -m` would import from there
    (unpacked / "tool.py").write_text(TOOL)
    (tmp_path / "sitecustomize.py").write_text(ON_THIS_MACHINE)
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    rebuilt = subprocess.run(
        [installed, "rebuild", ".", "--workers", "2"],
        cwd=unpacked,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": paths},
    )
    assert (tmp_path / "watching").exists()
    assert [path.read_text() for path in tmp_path.glob("reached")] == []
    assert Results(unpacked).answers(model_name="gpt").text.notna().all()
    assert ((study / "imported").exists(), (unpacked / "imported").exists()) == (True, False)
    assert (rebuilt.returncode, sign.exists()) == (ExitCode.ALERTS, False)
    assert "dbt_models/ were not run" in rebuilt.stdout
    assert Results(unpacked).table("fct_estimates").equals(Results(study).table("fct_estimates"))

    claim(Outputs(unpacked))
    harness.publish(unpacked)
    assert sign.exists()


@pytest.mark.parametrize("lost", ["corpus/*/snapshot.jsonl.gz", "plans/*/materials.jsonl.gz"])
def test_a_rebuild_never_goes_back_to_the_sources_that_a_study_names(study, tmp_path, lost):
    copy = shutil.copytree(study, tmp_path / "copy")
    next((copy / "raw").glob(lost)).unlink()
    with pytest.raises(CiteauditError, match=f"lacks {lost.rpartition('/')[2]}"):
        command("rebuild", copy)


@pytest.mark.parametrize("flag", ["--bundle", "--with-texts", "--format=csv"])
def test_nothing_is_exported_while_raw_holds_part_of_a_key(study, tmp_path, monkeypatch, flag):
    copy, key = shutil.copytree(study, tmp_path / "copy"), "alex-0123456789abcdefghijklmnop/+"
    monkeypatch.setenv("OPENALEX_API_KEY", key)
    stop = Stop(reason="outage", message=f"Bad key {key[7:27]}")
    all_audits(RawStore(copy / "raw"))[0].note_collected(False, [stop])
    with pytest.raises(BadInputError, match="part of the key in OPENALEX_API_KEY"):
        command("export", copy, flag, "--to", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_bundle_without_texts_quotes_no_servers_reply(study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "copy")
    (audit,) = all_audits(RawStore(copy / "raw"))
    audit.note_collected(False, [Stop(reason="outage", message='Down. HTTP 502: <a b="BODY">')])
    audit.note_published()
    command("export", copy, "--without-texts", "--to", tmp_path)
    shutil.unpack_archive(tmp_path / "bundle-without-texts.zip", tmp_path / "unpacked")
    (sent,) = all_audits(RawStore(tmp_path / "unpacked" / "raw"))
    assert sent.last_event().stops[0].message == "Down. HTTP 502: [withheld]"


@pytest.mark.parametrize(
    "arguments", ["rebuild", "report", "export --format csv", "export --bundle"]
)
def test_a_failed_write_is_one_line_that_names_the_file_and_leaves_no_part(
    study, tmp_path, arguments
):
    def files():
        return {
            path for path in copy.rglob("*") if path.is_file() and ".citeaudit" not in path.parts
        }

    copy = shutil.copytree(study, tmp_path / "copy")
    claim(Outputs(copy))
    report, before = next(copy.glob("reports/2*/index.html")), files()
    page = report.read_bytes()
    ended = harness.cli(
        *arguments.split(),
        copy,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    (line,) = ended.stderr.splitlines()
    assert (ended.returncode, "File too large" in line, str(copy) in line) == (1, True, True)
    assert not [path for path in files() - before if "part" in path.name or "tmp" in path.name]
    assert report.read_bytes() == page


def test_control_characters_reach_no_page_alert_or_terminal(study, monkeypatch, capsys):
    page = next(study.glob("reports/2*/index.html")).read_text("utf-8")
    assert "\ufffd[31m\ufffd" in page
    alert = Alert(audit_id="a", kind="stopped", message="\x1b]0;t\x07\u202e", advice="")
    assert alert.message == "\ufffd]0;t\ufffd\ufffd"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for output in ("csv", "json", "table"):
        show_query(
            study / "warehouse.duckdb", "select 'a' || chr(155) || chr(8238) || 'z' t", output
        )
        assert "a\ufffd\ufffdz" in capsys.readouterr().out


def test_a_bad_own_model_costs_only_itself_and_what_reads_it(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy = shutil.copytree(study, tmp_path / "my-study")
    with duckdb.connect(copy / "warehouse.duckdb") as db:
        db.execute("create table analysis.by_hand as select 1 as n")
    files = {
        "costs.sql": "from {{ ref('fct_calls') }}",
        "after_costs.sql": "from {{ ref('costs') }}",
        "deep/broken.sql": "select nonsense",
        "after_broken.sql": "from {{ ref('broken') }}",
        "empty.sql": "select null as n",
        "empty.yml": "models: [{name: empty, columns: [{name: n, data_tests: [not_null]}]}]",
        "good.sql": "\ufefffrom {{ ref('favourites') }}",
        ".ipynb_checkpoints/good.sql": "select 1",
    }
    for name, text in files.items():
        (copy / "dbt_models" / name).parent.mkdir(exist_ok=True)
        (copy / "dbt_models" / name).write_text(text, "utf-8")
    (copy / "dbt_models" / "wide.sql").write_text("select 1", "utf-16")
    (line,) = commands(ANALYSTS)
    with pytest.raises(BadInputError, match="--trust"):
        command(*line.split()[1:])
    claim(Outputs(copy))
    monkeypatch.setattr("citeaudit.pipeline.publish.publishing.Publication", None)
    *faults, last = command(*line.split()[1:]).splitlines()
    assert last == "Schema analysis holds by_hand, favourites, good."
    assert len(Results(copy).sql("from analysis.good")) > 0
    for fault, words in zip(
        faults,
        [
            "dbt_models/wide.sql is not UTF-8",
            "dbt_models/costs.sql: fct_calls is a mart, so write source('marts', 'fct_calls')",
            "dbt_models/after_costs.sql: it reads the model 'costs'",
            "dbt_models/deep/broken.sql: ",
            "dbt_models/empty.yml: not_null_empty_n: 1 rows break",
            "dbt_models/after_broken.sql was skipped",
        ],
        strict=True,
    ):
        assert words in fault


def test_a_run_publishes_despite_bad_own_models_with_one_alert(study, tmp_path, monkeypatch):
    outputs = Outputs(shutil.copytree(study, tmp_path / "copy"))
    claim(outputs)
    (outputs.own_models / "new.sql").write_text("select 1")
    monkeypatch.setattr(additions, "build_own_models", lambda *_: ["One failed.", "Another did."])
    for _ in range(2):  # a failure is tried again, so that its alert stands
        with exclusive(outputs):
            draft = Draft(outputs, code_version())
            (alert,) = additions.add_own_models(draft, outputs, "an-audit")
            draft.publish()
        assert alert.message.endswith("One failed. Another did.")
    assert len(Results(outputs.folder).estimates("srr")) > 0


def test_export_writes_what_an_analyst_built_whatever_its_name(study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "copy")
    with duckdb.connect(copy / "warehouse.duckdb") as db:
        db.execute("""create table analysis."../odd" as select '=1' as "a ""b"" c" """)
        db.execute("create view analysis.fct_calls as select count(*) as n from marts.fct_calls")
    (audit,) = Results(copy).audits().audit_id
    command("export", copy, "--format", "csv", "--audit", audit)
    written = {p.name: pd.read_csv(p) for p in copy.glob("exports/csv/analysis/*")}
    assert len(written.pop("favourites.csv")) == len(Results(copy).sql("from analysis.favourites"))
    assert {name: rows.to_dict("list") for name, rows in written.items()} == {
        "..%2Fodd.csv": {'a "b" c': ["'=1"]},
        "fct_calls.csv": {"n": [len(pd.read_csv(copy / "exports/csv/fct_calls.csv"))]},
    }


def test_a_later_audit_is_seen_by_the_api_and_by_the_manuals_connection(
    study, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(study, tmp_path / "copy"))
    results, cell, names = Results("."), blocks(ANALYSTS, "python")[-1], {}
    exec(cell, names)
    still_open, (first,) = names["db"], names["latest"]
    with duckdb.connect(shutil.copy("warehouse.duckdb", "next.duckdb")) as db:
        for mart, more in {
            "dim_audits": ", created_at + interval 1 month as created_at",
            "fct_estimates": "",
            "fct_selection_panel": "",
        }.items():
            later = f"select * replace ('later' as audit_id{more}) from marts.{mart}"
            db.execute(f"insert into marts.{mart} {later}")
    Path("next.duckdb").replace("warehouse.duckdb")
    exec(cell, names)
    assert names["latest"] == ("later",)
    for read in (results.estimates, partial(results.panel, "region")):
        assert set(read().audit_id) == {"later"}
        assert set(read(audit=first).audit_id) == {first}
        assert set(read(audit=None).audit_id) == {first, "later"}
    assert set(results.table("fct_estimates", audit_id=first).audit_id) == {first}
    assert results.table("fct_selection_panel", is_selected=True).is_selected.all()
    still_open.close()


def test_an_alert_is_sent_once_kept_in_a_mart_and_sent_later_if_delivery_fails(
    study, tmp_path, monkeypatch
):
    copy = shutil.copytree(study, tmp_path / "copy")
    outcome, said = harness.run(copy), []
    monkeypatch.setattr(log, "info", said.append)
    with Webhook() as hook:
        harness.write_study(copy, STUDY.replace("ADDRESS", hook.address))
        for status in (503, 200, 200):
            hook.status = status
            tell(copy, outcome.alerts)
    with exclusive(Outputs(copy)):
        publish_alert_marts(Outputs(copy))
    assert (len(hook.messages), len(said)) == (2, 1)
    (alert,) = outcome.alerts
    for part in ("chat-app", "0.7%", alert.example_call_ids[0], "What to do:", "‹script›"):
        assert part in hook.messages[-1]["message"]
    (delivery,) = Results(copy).table("fct_alert_deliveries").itertuples()
    assert (delivery.alert_id, delivery.tries, pd.notna(delivery.sent_at)) == (
        alert.alert_id,
        2,
        True,
    )
    assert delivery.target_id == "1"
    stored = [p for p in copy.rglob("*") if p.is_file() and p.name != "study.toml"]
    assert not [path for path in stored if TOKEN.encode() in path.read_bytes()]


def test_the_worked_queries_and_regressions_give_our_numbers(study, monkeypatch):
    monkeypatch.chdir(study)
    assert len(blocks(ANALYSTS, "sql")) >= 3
    for sql in blocks(ANALYSTS, "sql"):
        assert len(Results(".").sql(sql)) > 0
    names = {}
    exec("\n".join(blocks(ANALYSTS, "python")), names)
    names["db"].close()
    ours = names["ours"]
    assert (ours.estimate, ours.std_error) == pytest.approx((names["estimate"], names["std_error"]))
    assert ours.pooled_models == "chat-app, gpt"


def test_the_worked_regression_needs_no_prestige_and_omits_variants(study, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(study, tmp_path / "copy"))
    total = Results(".").estimates("within_reference", model="pooled", specification="total")
    with duckdb.connect("warehouse.duckdb") as db:
        db.execute("update marts.fct_selection_panel set log_prestige = null")
        unpooled = "select * replace ('variant' as model_name) from marts.fct_selection_panel"
        db.execute(f"insert into marts.fct_selection_panel {unpooled} where model_name = 'gpt'")
        db.execute("update marts.fct_estimates set note = 'total, not adjusted for prestige: x'")
    names = {}
    exec("\n".join(blocks(ANALYSTS, "python")[:-1]), names)
    assert names["estimate"] == pytest.approx(total.query("term == 'global_south'").estimate.item())


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R, with fixest, is not installed")
def test_the_regression_in_r_gives_our_numbers(study):
    command("export", study, "--format", "csv")
    show = 'cat(format(coeftable(fit)["region::global_south", 1:2], digits = 12))'
    script = blocks(ANALYSTS, "r")[0] + show
    said = subprocess.check_output(["Rscript", "-"], input=script, cwd=study, text=True)
    estimate, error = map(float, said.split())
    rows = Results(study).estimates(arm="region", model="pooled").query("term == 'global_south'")
    (ours,) = rows.query("analysis == 'within_reference'").itertuples()
    added = rows.query("outcome == 'bank_error'").estimate.item()
    assert (estimate, math.hypot(error, added)) == pytest.approx((ours.estimate, ours.std_error))


def test_the_api_refuses_a_filter_that_matches_nothing(study):
    with pytest.raises(BadInputError, match="did you mean 'region'"):
        Results(study).panel("regoin")


def test_docs_writes_the_dictionary_that_the_manual_shows_and_both_sites(study):
    result = harness.cli("docs", study)  # a new process, in which dbt has not yet run
    assert result.returncode == 0, result.stderr
    written = study / "reports" / "_docs"
    assert (written / "dictionary.md").read_text() == (ROOT / "docs/reference/marts.md").read_text()
    assert "fct_selection_panel" in (written / "dbt.html").read_text()
    assert "responses-chat-app" in (written / "checks" / "index.html").read_text()


def test_docs_that_fail_leave_the_last_site_as_it_was(study, tmp_path, monkeypatch):
    copy = shutil.copytree(study, tmp_path / "copy")
    page = copy / "reports" / "_docs" / "dictionary.md"
    page.parent.mkdir(exist_ok=True)
    page.write_text("the last site")
    monkeypatch.setattr("citeaudit.dbt_project.runner.Dbt.write_docs", lambda self: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        command("docs", copy)
    assert page.read_text() == "the last site"
