"""The ways out for a secret that a disturbed audit (test_chaos.py) does not meet."""

import subprocess
import sys
import traceback

import httpx
import psutil
import pytest

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.notify.alerting import tell
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.studies import load_study
from tests import harness
from tests.faults.searching import holding
from tests.faults.services import PLANTED, SECRETS, Services, echo
from tests.standins.provider import error
from tests.standins.server import Reply
from tests.standins.webhook import Webhook

MODEL = '[[models]]\nname = "a"\nprovider = "openai"\nmodel = "m"\n'
ADDRESSES = [
    "[selection]\n[corpus]\nbase_url",
    "[selection.extras]\nsemantic_scholar_url",
    '[masked]\npapers = "p"\ngrobid_url',
    '[masked]\npapers = "p"\nopenalex_content_url',
    '[masked]\npapers = "p"\n[masked.resolver]\nbase_url',
    '[masked]\npapers = "p"\n[masked.graph]\nbase_url',
    '[selection]\n[[models]]\nname = "b"\nprovider = "ollama"\nmodel = "m"\nbase_url',
    '[selection]\n[[watch]]\nprovider = "ollama"\npatterns = "*"\nbase_url',
]
SERVING = """
import pathlib, sys
from citeaudit.core.study.location import Outputs
from citeaudit.flows.server import prefect_server
with prefect_server(Outputs(pathlib.Path(sys.argv[1]))) as wait:
    print(wait(), flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def services(monkeypatch):
    for variable, secret in SECRETS.items():
        monkeypatch.setenv(variable, secret)
    with Services() as running:
        yield running


def all_it_says(raised):
    return "".join(traceback.format_exception(raised.value))


def refuse(server, variable):
    server.interfere = lambda _: Reply(403, {"message": f"Bad key {echo(SECRETS[variable])}"})


def test_keys_that_services_reject_and_echo_are_in_no_message_or_file(services, tmp_path):
    study = services.write_study(tmp_path, 'second_snapshot = "api"')
    harness.collection_of(study).prepare()
    refuse(services.openalex, "OPENALEX_API_KEY")
    refuse(services.scholar, "SEMANTIC_SCHOLAR_API_KEY")
    services.provider.fault = lambda _: error(401, echo(SECRETS["MODEL_KEY"]))
    stops = harness.collect(study).stops
    assert [stop.reason for stop in stops] == ["key_rejected", "prominence", "second_snapshot"]
    assert holding(PLANTED, study) == [study / "study.toml"]

    with pytest.raises(StoppedEarlyError, match="OPENALEX_API_KEY") as raised:
        harness.collect(services.write_study(tmp_path / "with no corpus yet"))
    assert PLANTED not in all_it_says(raised)


@pytest.mark.parametrize("url", ["http://me:{}@localhost/v1", "http://localhost/v1?key={}"])
@pytest.mark.parametrize("setting", ADDRESSES)
def test_an_address_with_a_secret_is_refused_and_not_repeated(tmp_path, setting, url):
    harness.write_study(tmp_path, f'{MODEL}{setting} = "{url.format(PLANTED)}"')
    with pytest.raises(BadInputError, match="no user name, password or query") as raised:
        load_study(tmp_path)
    assert PLANTED not in all_it_says(raised)


@pytest.mark.parametrize("secret", [f"own-{PLANTED}-key", f"sk-{PLANTED}-of-nobody-known"])
@pytest.mark.parametrize("setting", ADDRESSES)
def test_a_key_in_an_addresss_path_is_refused(tmp_path, monkeypatch, setting, secret):
    monkeypatch.setenv("OPENAI_API_KEY", f"own-{PLANTED}-key")
    harness.write_study(tmp_path, f'{MODEL}{setting} = "http://localhost/{secret}/v1"')
    with pytest.raises(BadInputError, match=r"holds a key.*write \[key\]") as raised:
        load_study(tmp_path)
    assert PLANTED not in all_it_says(raised)


def checked(folder, key, address):
    harness.write_study(folder, f"[selection]\n{MODEL}[alerts]\n{key}={address}")
    load_study(folder)
    Notifier(folder).check()
    return folder


@pytest.mark.parametrize("key", ["notify", "digest", "heartbeat"])
@pytest.mark.parametrize("notify", ["json://h/{}", "“json://h/{}”", '"jsno://h/{}"', '[["{}"]]'])
def test_a_mistyped_notification_address_is_not_repeated(tmp_path, key, notify):
    with pytest.raises(BadInputError) as raised:
        checked(tmp_path, key, notify.format(PLANTED))
    assert PLANTED not in all_it_says(raised)


def test_a_webhooks_token_does_not_follow_a_redirect(tmp_path):
    alert = Alert(audit_id="a", kind="stopped", message="It stopped.", advice="Run again.")
    with Webhook() as hook, Webhook() as elsewhere:
        hook.status, hook.location = 307, f"http://{elsewhere.address}/"
        tell(checked(tmp_path, "notify", f'"json://{hook.address}/?+X-Token={PLANTED}"'), [alert])
    assert (len(Notifier(tmp_path).waiting()), len(hook.messages), elsewhere.messages) == (1, 1, [])


def test_our_prefect_server_admits_only_its_user_and_ends_with_a_killed_run(tmp_path, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    command = [sys.executable, "-c", SERVING, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        flows, home = (
            f"{run.stdout.readline().decode().strip()}/api/flows/filter",
            Outputs(tmp_path).prefect,
        )
        password = tuple((home / "password").read_text().split(":"))
        statuses = [httpx.post(flows, auth=auth).status_code for auth in (None, password)]
        (server,) = psutil.Process(run.pid).children()
        hosts = {c.laddr.ip for c in server.net_connections() if c.status == psutil.CONN_LISTEN}
        run.kill()
    assert (hosts, statuses, home.stat().st_mode & 0o777) == ({"127.0.0.1"}, [401, 200], 0o700)
    psutil.wait_procs([server], timeout=30)
    assert not server.is_running() or server.status() == psutil.STATUS_ZOMBIE
