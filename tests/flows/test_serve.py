"""The schedule, on the real Prefect server that `serve` starts."""

import os
import signal
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

from citeaudit.core.study.location import Outputs
from tests.harness import CLI, query, write_study
from tests.standins.provider import Provider, first_ten
from tests.standins.webhook import Webhook

STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["retest"]
[analysis]
draws = 100
[schedule]
cron = "* * * * *"
timezone = "Pacific/Auckland"
[[watch]]
provider = "openai-compatible"
base_url = "{url}"
concurrency = 1
patterns = ["chat-*"]
[alerts]
notify = "json://{hook}/alerts"
"""


def eventually(probe):
    for _ in range(600):
        with suppress(httpx.TransportError):
            if found := probe():
                return found
        time.sleep(1)
    raise AssertionError("it did not happen")


@pytest.mark.slow
def test_a_scheduled_run_finds_a_new_model_audits_it_and_delivers_an_alert(tmp_path):
    def answer(prompt):
        return first_ten(prompt) if len(provider.requests) > 3 else "No."

    with Provider(answer) as provider, Webhook() as hook:
        provider.models = ["chat-1", "speech-1"]
        write_study(tmp_path, STUDY.format(url=provider.url, hook=hook.address))
        command = [*CLI, "serve", tmp_path]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, process_group=0
        ) as serving:
            try:
                address = next(line for line in serving.stdout if line.startswith("Prefect: "))
                api = f"{address.split()[1]}/api"
                password = tuple((Outputs(tmp_path).prefect / "password").read_text().split(":"))
                provider.models.append("chat-2")
                monthly = {
                    "deployments": {"name": {"like_": "monthly"}},
                    "flow_runs": {"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}},
                }
                runs = eventually(
                    lambda: httpx.post(
                        f"{api}/flow_runs/filter", json=monthly, auth=password
                    ).json()
                )
                artifacts = httpx.post(f"{api}/artifacts/filter", auth=password).json()
                every_run = httpx.post(f"{api}/flow_runs/filter", auth=password).json()
            finally:
                os.killpg(serving.pid, signal.SIGKILL)  # with the flow run that it may have begun

    assert (runs[0]["state_type"], runs[0]["auto_scheduled"]) == ("COMPLETED", True)
    (alerted,) = [run for run in every_run if run["state_name"] == "PublishedWithAlerts"]
    assert "chat-2: 25.0%" in alerted["state"]["message"]
    assert {each["key"] for each in artifacts} == {"citeaudit-summary", "citeaudit-checks"}
    assert [request.model for request in provider.requests] == ["chat-2"] * 12
    (message,) = hook.messages
    assert "chat-2: 25.0%" in message["message"]
    assert query(tmp_path, "from fct_alert_deliveries").sent_at.notna().tolist() == [True]
