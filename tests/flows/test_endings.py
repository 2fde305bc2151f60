"""How runs end in Prefect's history, and who hears of it, on a machine with settings of its own."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from citeaudit.core.study.location import Outputs
from tests.harness import CLI, cli, write_study
from tests.standins.provider import Provider, error
from tests.standins.webhook import Webhook

STUDY = """
corpus = {{simulated = true, focal_per_field = 1}}
selection = {{arms = ["retest"]}}
analysis = {{draws = 100}}
models = [
    {{name = "steady", provider = "simulated"}},
    {{name = "poor", provider = "openai-compatible", model = "m", base_url = "{url}"}},
]
[alerts]
notify = "json://{hook}/alerts"
"""


def history(folder, table):
    with closing(sqlite3.connect(Outputs(folder).prefect / "prefect.db")) as db:
        states = f"{table} as run join {table}_state as state on state.id = run.state_id"
        return db.execute(
            f"select run.name, state.name, message from {states} order by run.created"
        ).fetchall()


@pytest.fixture
def users_machine(tmp_path):
    """Settings for another Prefect, and a proxy for other hosts."""
    (tmp_path / "prefect.toml").write_text("[flows]\ndefault_retries = 3\n")
    database = tmp_path / "mine.db"
    database.touch()
    with Webhook() as proxy:
        yield {name: value for name, value in os.environ.items() if "PREFECT" not in name} | {
            "PREFECT_HOME": str(tmp_path),
            "PREFECT_API_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{database}",
            "PREFECT_SERVER_API_AUTH_STRING": "me:placeholder",
            "http_proxy": f"http://{proxy.address}",
            "all_proxy": f"socks://{proxy.address}",
            "no_proxy": ".example.org,[::1]",
        }
    assert (proxy.paths, database.stat().st_size) == ([], 0)


@pytest.mark.slow
def test_a_killed_and_a_failed_run_each_say_what_happened(tmp_path, users_machine):
    with Provider() as provider, Webhook() as hook:
        study = write_study(tmp_path / "study", STUDY.format(url=provider.url, hook=hook.address))
        provider.hold_until_in_flight = 100
        where = {"cwd": tmp_path, "env": users_machine}
        with subprocess.Popen([*CLI, "run", study], stdout=subprocess.PIPE, **where) as killed:
            assert killed.stdout.readline().startswith(b"Starting audit")
            assert b"papers" in killed.stdout.readline()
            killed.kill()

        provider.hold_until_in_flight, provider.fault = (
            0,
            lambda _: error(429, type="insufficient_quota"),
        )
        out_of_memory = (
            "from citeaudit.cli import main; from citeaudit.pipeline.publish import building\n"
            "def load(*_): raise MemoryError\n"
            "building.load_audit = load; main()"
        )
        command = [CLI[0], "-c", out_of_memory, "serve", study, "--once"]
        assert subprocess.run(command, capture_output=True, **where).returncode == 1

    titles = [message["title"].rpartition(": ")[2] for message in hook.messages]
    assert titles == ["killed", "failed"]
    assert "MemoryError" in hook.messages[1]["message"]
    audits = [run[1:] for run in history(study, "flow_run") if run[0].startswith("audit-")]
    assert [state for state, _ in audits] == ["Crashed", "Failed"]
    for (_, message), words in zip(audits, ("killed", "MemoryError"), strict=True):
        assert words in message
    assert ("ask poor", "Stopped") in {task[:2] for task in history(study, "task_run")}


@pytest.mark.parametrize(("variable", "folder"), [("PREFECT_HOME", "."), ("HOME", ".prefect")])
def test_the_server_that_a_users_profile_names_is_the_one_that_is_used(tmp_path, variable, folder):
    with Webhook() as theirs:
        theirs.status = 401
        profile = (
            f'active = "work"\n[profiles.work]\nPREFECT_API_URL = "http://{theirs.address}/api"'
        )
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "profiles.toml").write_text(profile)
        study = write_study(
            tmp_path / "study", STUDY.format(url="http://127.0.0.1:9", hook=theirs.address)
        )
        own = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PREFECT", "PYTEST"))
        }
        refused = cli("run", study, env=own | {variable: str(tmp_path)}, cwd=study)
    assert (refused.returncode, theirs.paths[0][:5]) == (2, "/api/")
    assert theirs.address in refused.stderr
    assert not Outputs(study).prefect.exists()
