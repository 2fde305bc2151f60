import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from citeaudit import api
from citeaudit.cli.commands import app
from citeaudit.core.errors import BadInputError
from tests.ingest.conftest import _quick_openalex_without_a_key  # noqa: F401
from tests.standins.openalex import OpenAlexStandIn, work
from tests.standins.server import OUTAGE

WORKS = [work(number, authors=[("A1", "Ann Lee")]) for number in (1, 2)]
RIGHT = f"@article{{right, title={{{WORKS[0]['title']}}}, author={{Lee, Ann}}, year=2020}}\n"
WRONG = f"@article{{wrong, title={{{WORKS[1]['title']}}}, author={{Rao, Bo}}, year=2020}}\n"
INVENTED = "@book{invented, title={=SUM(A1) and other tales}}\n"
UNTITLED = "@misc{untitled, year=2020}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "works.json").write_text(json.dumps(WORKS))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


@pytest.fixture
def check(folder):
    def check(text, *options):
        (folder / "refs.bib").write_text(text)
        return CliRunner().invoke(app, ["check", "refs.bib", *options], catch_exceptions=False)

    return check


@pytest.mark.parametrize(
    ("text", "code"), [(RIGHT, 0), (RIGHT + WRONG, 3), (INVENTED, 3), (WRONG + UNTITLED, 4)]
)
def test_the_exit_code_tells_the_worst(check, text, code):
    assert check(text, "--works", "works.json").exit_code == code


def test_records_of_another_form_verify_nothing(check, folder):
    other = {"id": "2020.acl-1", "title": WORKS[1]["title"], "authors": ["Ann Lee"], "year": 2020}
    (folder / "other.json").write_text(json.dumps([other]))
    with pytest.raises(BadInputError, match="neither 'authorships' nor 'publication_year'"):
        check(WRONG, "--works", "other.json")


def test_every_entry_has_a_row_in_every_format(check):
    text, options = WRONG + RIGHT + UNTITLED + INVENTED, ["--works", "works.json", "--format"]
    rows = json.loads(check(text, *options, "json").stdout)
    assert rows[0] == {
        "key": "wrong",
        "title": WORKS[1]["title"],
        "grade": "wrong_details",
        "problems": ["authors"],
        "work_id": "W2",
        "doi": "10.1234/w2",
        "details": "authors: the record has Ann Lee",
    }
    grades = ["wrong_details", "verified", "unchecked", "not_found"]
    assert [row["grade"] for row in rows] == grades
    frame = api.check("refs.bib", "works.json")
    assert (list(frame), list(frame["grade"])) == (list(rows[0]), grades)
    cells = list(csv.DictReader(check(text, *options, "csv").stdout.splitlines()))
    assert [row["grade"] for row in cells] == grades
    assert not cells[-1]["title"].startswith("=")
    table = check(text, *options, "table")
    assert all(row["key"] in table.stdout and row["details"] in table.stdout for row in rows)
    assert "4 in all: 1 verified, 1 wrong_details" in table.stderr


def test_an_outage_leaves_references_unchecked_and_what_is_found_is_cached(check):
    with OpenAlexStandIn(WORKS) as server:
        server.interfere = lambda _: OUTAGE
        stopped = check(RIGHT, "--base-url", server.url)
        assert (stopped.exit_code, "not answering" in stopped.stderr) == (4, True)
        with pytest.warns(UserWarning, match="not answering"):
            assert list(api.check("refs.bib", base_url=server.url)["grade"]) == ["unchecked"]
        server.interfere = lambda _: None
        first, second = (check(RIGHT, "--base-url", server.url) for _ in range(2))
    assert (first.exit_code, second.exit_code, len(server.answered)) == (0, 0, 1)
    assert "Titles in OpenAlex: 1 to look up" in first.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--works", "absent.json"], "absent.json"),
        (["--base-url", "nowhere"], "must be an address"),
        (["--works", "works.json", "--base-url", "http://127.0.0.1:9"], "not both"),
    ],
)
def test_bad_options_are_named(check, options, message):
    with pytest.raises(BadInputError, match=message):
        check(RIGHT, *options)


def test_it_imports_nothing_heavy(folder):
    (folder / "refs.bib").write_text(RIGHT)
    command = ["-X", "importtime", "-m", "citeaudit", "check", "refs.bib", "--works", "works.json"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "citeaudit.references.files" in imported
    assert imported.isdisjoint({"prefect", "dbt", "pandas", "duckdb"})
