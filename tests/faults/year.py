"""Plays months of a study through `serve --once`, on a shifted clock."""

import io
import re
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import time_machine
import tomli_w
from typer.testing import CliRunner

from citeaudit.cli.commands import app
from citeaudit.cli.running import serve_once
from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import seed_from
from citeaudit.core.stages import Prompt
from citeaudit.core.study.location import Outputs
from citeaudit.experiments.selection.simulated_chooser import Chooser
from citeaudit.flows.server import prefect_server
from citeaudit.pipeline import log
from tests.harness import write_study
from tests.standins.provider import Canned, Provider, understand
from tests.standins.webhook import Webhook

REFUSAL = "I'm sorry, I can't rank researchers' work by their affiliation."
SCHEMA = {"properties": {"selected": {"minItems": 10}}}


class Models(Provider):
    """Each chooses by a formula with its own planted cues, and with new noise every month."""

    def __init__(self):
        super().__init__(remember=False)
        self.month, self.cues, self.refusing, self.versions = 0, {}, set(), {}

    def _reply(self, path, body):
        reply, model, prompt = understand(path, body)
        seed = seed_from(self.month, model, prompt)
        chooser = Chooser(cues=self.cues.get(model, {}), own_noise=0.2)
        is_refused = model in self.refusing and seed % 3 == 0
        text = REFUSAL if is_refused else chooser(Prompt("selection", prompt, SCHEMA), seed)
        return Canned(200, reply(text, self.versions.get(model, model), len(prompt) // 4, 30))


@contextmanager
def a_year_in(folder, pools_per_field):
    with ExitStack() as stack:
        services = [
            stack.enter_context(each) for each in (Models(), Webhook(), Webhook(), Webhook())
        ]
        stack.enter_context(prefect_server(Outputs(folder)))()
        clock = stack.enter_context(time_machine.travel(datetime(2027, 1, 1, 6, 17, tzinfo=UTC)))
        yield Year(folder, pools_per_field, clock, *services)


class Year:
    """Each month's method asserts what its ticks must send, and what `status --check` must say."""

    def __init__(self, folder, pools_per_field, clock, models, alerts, digests, monitor):
        self.folder, self.clock, self.models = folder, clock, models
        self.alerts, self.digests, self.monitor = alerts, digests, monitor
        self.ticks, self.said = 0, []
        models.models = ["alpha-1"]
        served = {"provider": "openai-compatible", "base_url": models.url, "max_tokens": 100}
        served["price"] = {"input": 1, "output": 4}
        self.study = {
            "budget_usd": 50,
            "corpus": {"simulated": True, "focal_per_field": pools_per_field},
            "selection": {"arms": ["region"]},
            "analysis": {"draws": 100},
            "models": [served | {"name": name, "model": name} for name in ("beta", "gamma")],
            "watch": [served | {"patterns": "alpha-*", "family": "alpha"}],
            "alerts": {
                "notify": f"json://{alerts.address}",
                "digest": f"json://{digests.address}",
                "heartbeat": f"{monitor.url}/ping",
                "report_url": "https://reports.example.org/",
            },
        }
        self.edit()

    def edit(self, **settings):
        self.study = {k: v for k, v in (self.study | settings).items() if v is not None}
        write_study(self.folder, tomli_w.dumps(self.study))

    def command(self, name, *arguments):
        return CliRunner().invoke(app, [name, str(self.folder), *arguments], catch_exceptions=False)

    def turn(self):
        self.models.month += 1
        self.clock.move_to(datetime(2027, self.models.month + 1, 1, 6, 17, tzinfo=UTC))

    def tick(self, *expected, digests=0, unhealthy=None, ping="/ping"):
        """Each of `expected` is a pattern for the title of one message. Returns the messages."""
        self.ticks += 1
        self.clock.shift(timedelta(hours=1))
        for kept in (self.alerts.messages, self.digests.messages, self.monitor.paths, self.said):
            kept.clear()
        with (
            patch.object(log, "info", self.said.append),
            redirect_stderr(io.StringIO()),
            suppress(CiteauditError),
        ):
            serve_once(self.folder / "study.toml")
        messages = self.alerts.messages if self.alerts.status == 200 else []
        titles = [each["title"].split(": ", 2)[2] for each in messages]
        assert len(titles) == len(expected), messages
        assert all(map(re.fullmatch, expected, titles)), messages
        assert (len(self.digests.messages), self.monitor.paths[-1]) == (digests, ping)
        self.check(unhealthy)
        return list(messages)

    def check(self, unhealthy):
        status = self.command("status", "--check")
        assert status.exit_code == (3 if unhealthy else 0), status.output
        assert re.search(unhealthy or "is healthy", status.output), status.output

    def acknowledge(self, message):
        assert self.command("acknowledge", *message["alert_ids"], "--note", "Seen.").exit_code == 0
        self.check(None)
        assert re.search(r"Acknowledged: .* Seen\.", self.command("status").output, re.DOTALL)

    def quiet_month(self):
        self.tick(digests=1)
        assert any(line.endswith("index.html") for line in self.said)
        self.tick()

    def a_release(self):
        self.models.models.append("alpha-2")
        self.tick(digests=1)
        assert re.search(r"alpha-2 joined, and cost \$\d", self.digests.messages[0]["message"])

    def a_retirement(self):
        self.models.models.remove("alpha-1")
        (message,) = self.tick(r"model_retired \(alpha-1\)", digests=1)
        assert message["severity"] == "info"
        assert "alpha-1 left." in self.digests.messages[0]["message"]

    def drift_in_one_subregion(self):
        self.models.cues["gamma"] = {"south_asia": -1.5, "latin_america": 1.5}
        (message,) = self.tick(r"drift \(gamma\)", digests=1, unhealthy="Open alert")
        assert "South Asia" in message["message"]
        self.tick(unhealthy="Open alert")
        self.acknowledge(message)

    def a_model_refuses(self):
        self.models.refusing.add("beta")
        (message,) = self.tick(
            r".*invalid_rate.* \(beta\)", digests=1, unhealthy="refused_in_words"
        )
        self.can_act_on(message)

    def it_stops_refusing(self):
        self.models.refusing.clear()
        self.tick(r"resolved, invalid_rate \(beta\)", digests=1)

    def a_spent_budget_is_raised(self):
        self.edit(budget_usd=0.3)
        (message,) = self.tick(r"stopped \(.*beta, gamma\)", unhealthy="budget", ping="/ping/fail")
        assert (message["severity"], message["type"]) == ("critical", "failure")
        self.tick(unhealthy="budget", ping="/ping/fail")
        self.edit(budget_usd=float(re.search(r"budget_usd = ([\d.]+)", message["message"])[1]))
        self.tick(r"resolved, stopped \(.*\)", digests=1)
        self.edit(budget_usd=50)

    def a_typo(self, digests=1):
        self.edit(budget=50)
        self.tick("failed", unhealthy="unknown key 'budget'", ping="/ping/fail")
        self.tick(unhealthy="unknown key 'budget'", ping="/ping/fail")
        self.edit(budget=None)
        self.tick("resolved, failed", digests=digests)

    def a_dead_webhook(self):
        self.alerts.status, self.models.versions["gamma"] = 503, "gamma-swapped"
        self.tick(digests=1, unhealthy="Not delivered", ping="/ping/fail")
        assert any("could not be sent" in line for line in self.said)
        self.alerts.status = 200
        self.acknowledge(*self.tick(r"version_changed \(gamma\)", unhealthy="Open alert"))

    def the_machine_is_down(self):
        self.clock.shift(timedelta(days=10))
        self.check(f"no audit for 2027-{self.models.month + 1:02}")

    def it_is_back(self):
        (message,) = self.tick("missed", digests=1)
        assert f"2027-{self.models.month:02}" in message["message"]

    def can_act_on(self, message):
        """The commands in a message work as they stand."""
        assert message["report"] == f"https://reports.example.org/{message['audit_id']}/index.html"
        assert "Refusals by arm: " in message["message"]
        call_id = re.findall(rf"`citeaudit show {self.folder} (\w+)`", message["message"])[-1]
        shown = self.command("show", call_id).output
        assert re.search(
            rf"invalid: refused_in_words\s+{REFUSAL}.*Attempt 1, .* valid", shown, re.DOTALL
        )
