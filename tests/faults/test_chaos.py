"""One disturbed audit, through the command and a Prefect server, read from many sides."""

from signal import SIGINT, SIGKILL

import httpx
import pandas as pd
import pytest
from typer.testing import CliRunner

from citeaudit.cli.commands import app
from citeaudit.core.errors import ExitCode
from tests.faults.chaos import chaos_in
from tests.faults.searching import holding
from tests.faults.services import CALLS, PLANTED, POOLS, SECRETS
from tests.faults.watched_run import Stage
from tests.harness import query, without_waiting

pytestmark = pytest.mark.slow

KILLS = [(Stage.CALLING, SIGKILL), (Stage.CALLING, SIGINT), (Stage.REPORTING, SIGKILL)]


@pytest.fixture(scope="module")
def chaos(tmp_path_factory):
    with chaos_in(tmp_path_factory.mktemp("chaos"), KILLS) as finished:
        yield finished


def alert(chaos, kind):
    (found,) = query(chaos.study, f"from fct_alerts where kind = '{kind}'").itertuples()
    return found


def test_it_ends_with_the_estimates_of_an_undisturbed_run(chaos):
    assert (chaos.killed_in.total(), chaos.killed_in[Stage.CALLING]) == (3, 2)
    assert chaos.runs[-1].returncode == ExitCode.ALERTS
    calm, disturbed = chaos.estimates()
    assert calm.std_error.nunique() > 20
    pd.testing.assert_frame_equal(disturbed, calm, check_exact=True)


def test_no_recorded_answer_is_lost_or_bought_twice(chaos):
    met = set(query(chaos.study, "from fct_attempts").reason)
    assert met > {"connection_lost", "timeout", "rate_limited", "server_error", "unreadable_reply"}
    assert (chaos.lost(), chaos.bought_twice()) == (0, 0)


def test_the_warehouse_is_readable_throughout(chaos):
    assert list(chaos.readings) == ["whole"]


def test_ctrl_c_ends_with_one_sentence(chaos):
    interrupted = chaos.runs[1]
    assert interrupted.returncode == 130
    assert "the same command resumes" in interrupted.out.read_text()
    for run in (interrupted, chaos.runs[-1]):
        errors = without_waiting(run.err.read_text())
        assert all(line.startswith("remote") for line in errors.splitlines())


def test_prefect_has_the_flow_and_its_steps(chaos):
    latest = {"sort": "START_TIME_DESC", "limit": 1}
    (flow,) = httpx.post(f"{chaos.prefect_api}/flow_runs/filter", json=latest).json()
    tasks = httpx.post(f"{chaos.prefect_api}/task_runs/filter").json()
    assert flow["state_type"] == "COMPLETED"
    assert {"prepare", "ask remote", "check", "estimate"} <= {
        task["name"].split("-")[0] for task in tasks
    }


def test_a_pool_that_overflows_the_context_fails_alone_and_the_report_says_why(chaos):
    failed = query(chaos.study, "from fct_calls where status not in ('valid', 'invalid')")
    assert (len(failed), failed.focal_id.nunique()) == (CALLS / POOLS, 1)
    assert set(failed.failure_reason) == {"context_overflow"}
    assert "the long prompts" in (chaos.study / "reports/chaos/index.html").read_text("utf-8")


def test_the_alert_on_truncated_answers_names_the_setting_to_raise(chaos):
    truncated = alert(chaos, "invalid_rate")
    assert "truncated" in truncated.message
    assert "Raise max_tokens" in truncated.advice


def test_a_version_that_changes_within_an_audit_raises_an_alert(chaos):
    assert all(name in alert(chaos, "one_model_version").message for name in ("'m-1'", "'m-2'"))


def test_each_service_gets_its_own_secret_and_no_other(chaos):
    services = chaos.services
    sent = {
        "MODEL_KEY": [request.headers for request in services.provider.requests],
        "OPENALEX_API_KEY": services.openalex.requests,
        "SEMANTIC_SCHOLAR_API_KEY": services.scholar.requests,
        "HOOK_TOKEN": services.hook.paths,
    }
    for variable, requests in sent.items():
        assert [name for name, secret in SECRETS.items() if secret in str(requests)] == [variable]
    assert "[key]" in str(services.hook.messages)
    assert PLANTED not in str(services.hook.messages)


def test_secrets_that_the_servers_echoed_are_nowhere(chaos):
    for flags in ([], ["--bundle"], ["--with-texts"]):
        exported = CliRunner().invoke(app, ["export", str(chaos.study), *flags])
        assert exported.exit_code == 0, exported.output
    # The errors did reach these places, and the search can see into them.
    own = [
        "raw",
        "warehouse.duckdb",
        "reports",
        "exports/csv",
        "exports/parquet",
        "exports/bundle-with-texts.zip",
    ]
    for place in [chaos.folder / "logs", chaos.folder / "prefect", *map(chaos.study.joinpath, own)]:
        assert holding("[key]", place), place
    assert set(holding(PLANTED, chaos.folder)) == {
        study / "study.toml" for study in (chaos.calm, chaos.study)
    }
