import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pytest

from citeaudit.cli import main
from tests.data import ROOT
from tests.harness import cli, query, write_study
from tests.report.browsing import assert_site_fits_a_phone, browsing, first_screen
from tests.standins.provider import Provider

FOLDERS = "citeaudit dbt_project expectations flows models seeds warehouse"
STUDY = """
[corpus]
simulated = true
focal_per_field = 2
[selection]
[[models]]
name = "paid"
provider = "openai"
model = "m"
base_url = "URL"
api_key_env = "OPENAI_API_KEY"
max_tokens = 1000
price = { input = 2, output = 10 }
"""


def exit_code(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["citeaudit", *map(str, arguments)])
    with pytest.raises(SystemExit) as ending:
        main()
    return ending.value.code


@pytest.mark.slow
def test_a_bad_study_a_missing_key_or_an_unreadable_corpus_exits_2_before_any_call(tmp_path):
    (tmp_path / "works.jsonl").write_text("<html>")
    cases = [
        (("focal_per_field", "focal_per_feild"), "key", "focal_per_field"),
        (("", ""), "", "OPENAI_API_KEY"),
        (("simulated = true", 'works = "works.jsonl"'), "key", "works.jsonl"),
    ]
    with Provider() as server:
        for change, key, cause in cases:
            write_study(tmp_path, STUDY.replace("URL", server.url).replace(*change))
            result = cli("run", tmp_path, env=os.environ | {"OPENAI_API_KEY": key})
            assert result.returncode == 2
            (message,) = result.stderr.splitlines()
            assert cause in message
    assert not server.requests
    assert not (tmp_path / "raw" / "audits").exists()


def test_plan_says_what_the_money_buys_and_calls_no_model(tmp_path, monkeypatch, capsys):
    with Provider() as server:
        write_study(tmp_path, STUDY.replace("URL", server.url))
        assert exit_code(monkeypatch, "plan", tmp_path) == 0
    shown = capsys.readouterr().out
    _, calls, tokens, cost, cap = next(
        x for x in shown.splitlines() if x.startswith("paid")
    ).split()
    reading = int(tokens.replace(",", "")) * 2 / 1e6
    assert int(calls) == 12 * 12
    assert float(cost[1:]) == pytest.approx(reading + 144 * 50 * 10 / 1e6, abs=0.006)
    assert float(cap[1:]) == pytest.approx(reading + 144 * 1000 * 10 / 1e6, abs=0.006)
    for expected in ("[R30]", "smallest detectable effect", "no: needs", "Assumed:"):
        assert expected in shown
    assert not server.requests


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status", "nowhere"], "no study file"),
        (["sql", ".", "select 1"], "no warehouse"),
        (["report", "."], "no warehouse"),
        (["rebuild", "."], "no audit yet"),
        (["plan", ".", "--audit", "../x"], "cannot name an audit"),
        (["run", ".", "--budget", "nan"], "--budget"),
        (["demo", "."], "exists"),
        (["init", "new", "--template", "publishd-selection"], "did you mean"),
    ],
)
def test_a_command_that_cannot_start_says_why(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(write_study(tmp_path, STUDY.replace("URL", "http://127.0.0.1:1")))
    assert exit_code(monkeypatch, *arguments) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "write",
    [
        lambda: Path("/dev/full").write_text("a"),
        lambda: duckdb.connect().execute("copy (select 1) to '/dev/full' (use_tmp_file false)"),
    ],
)
def test_a_disk_that_fills_during_a_build_is_named(tmp_path, monkeypatch, capsys, write):
    monkeypatch.setattr("citeaudit.cli.running.rebuild", lambda *_: write())
    assert exit_code(monkeypatch, "rebuild", write_study(tmp_path, STUDY)) == 4
    assert "The disk is full" in capsys.readouterr().err


@pytest.mark.slow
def test_the_demo_runs_from_a_built_wheel_and_writes_nothing_into_it(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in FOLDERS.split():
        shutil.copytree(
            ROOT / name, source / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for link in filter(Path.is_symlink, list(source.glob("citeaudit/*"))):
        link.unlink()  # as on Windows, where a clone has none
    written = {p.relative_to(source).as_posix() for p in source.rglob("*") if p.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
        packed = {name for name in wheel.namelist() if ".dist-info" not in name}
    assert packed == {f"citeaudit/{name.removeprefix('citeaudit/')}" for name in written}

    before = set(site.rglob("*"))
    environment = os.environ | {"PYTHONPATH": str(site)}
    demo = cli("demo", cwd=tmp_path, env=environment)
    assert demo.returncode == 0, demo.stderr
    assert all(" done, " in line for line in demo.stderr.splitlines())
    assert {path for path in site.rglob("*") if "__pycache__" not in path.parts} == before
    # The noise differs from month to month, so only the planted effect is certain to show.
    penalties = query(
        tmp_path / "citeaudit-demo",
        """from fct_estimates where analysis = 'within_reference' and specification = 'main'
           and term = 'global_south' order by estimate""",
    )
    assert (penalties.model_name[0], penalties.verdict[0]) == ("sim-regional", "different")
    with browsing() as visit:
        reports = tmp_path / "citeaudit-demo" / "reports"
        assert "sim-regional chose the same paper" in first_screen(visit(reports / "index.html"))
        assert_site_fits_a_phone(visit, reports)
