"""Follows docs/tutorial.md to the letter, but for the services' addresses."""

import re
import shlex
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from citeaudit.cli import running as flows
from citeaudit.cli.commands import app
from tests import harness
from tests.docs.pages import PAGES, blocks, commands
from tests.standins.openalex import OpenAlexStandIn, institution, work
from tests.standins.provider import Provider

PAGE = "docs/tutorial.md"
POOLS = 5


def follow(line):
    program, *arguments = shlex.split(line)
    if program == "python":
        return subprocess.check_output([sys.executable, *arguments], text=True)
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def without_prefect(file, options):
    """Other tests run the command under a Prefect server, which takes long to start."""
    return harness.run(file.parent, **vars(options))


@pytest.mark.slow
def test_from_keys_to_a_reviewers_rebuild(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(flows, "run", without_prefect)
    for variable in re.findall(r"export (\w+)=", PAGES[PAGE]):
        monkeypatch.setenv(variable, f"a-value-for-{variable}")
    works = [work(n) for n in range(50)] + [
        work(100 + n, references=range(50), publication_date=str(date.today()))
        for n in range(POOLS)
    ]
    bank = [institution(n, ["US", "DE", "BR", "KE", "IN", "CN"][n % 6], n + 1) for n in range(60)]
    init, *others = commands(PAGE)
    with OpenAlexStandIn(works, bank) as openalex, Provider() as provider:
        follow(init)
        file = Path("my-study/study.toml")
        text = file.read_text("utf-8").replace("[corpus]", f'[corpus]\nbase_url = "{openalex.url}"')
        file.write_text(f'{text}{blocks(PAGE, "toml")[0]}base_url = "{provider.url}"', "utf-8")
        said = {line.split()[1]: follow(line) for line in others}

    assert len(provider.requests) == 1 + 2 * POOLS * 12
    assert said["run"].splitlines()[-1].endswith("2026-12/index.html")
    assert "global_south" in said["sql"]
    assert re.search(r"^gpt .* \+0.00 ", said["compare"], re.MULTILINE)
    assert "Replicated" in said["rebuild"]
    promised = re.findall(r"^\| `(.+?)` \|", PAGES[PAGE], re.MULTILINE)
    assert [Path("my-study", path).exists() for path in promised] == [True] * 4
    ours, theirs = (
        harness.query(tmp_path / name, "from fct_estimates order by all")
        for name in ("my-study", "replication")
    )
    pd.testing.assert_frame_equal(theirs, ours, check_exact=True)
