"""The short form of the benchmark `unattended`."""

import os

import httpx

from citeaudit.core.study.location import Outputs
from tests.faults.year import a_year_in
from tests.harness import query


def test_each_event_gives_one_message_and_the_schedule_heals(tmp_path):
    with a_year_in(tmp_path, pools_per_field=1) as year:
        year.edit(watch=None)
        year.a_spent_budget_is_raised()
        year.a_typo(digests=0)
        year.turn()
        year.the_machine_is_down()
        year.turn()
        year.alerts.status, year.models.refusing = 503, {"beta"}
        year.tick(digests=1, unhealthy="Not delivered: 2", ping="/ping/fail")
        year.alerts.status = 200
        _, refusing = year.tick("missed", r".*invalid_rate.* \(beta\)", unhealthy="Open alert")
        year.can_act_on(refusing)
        year.acknowledge(refusing)

        password = tuple((Outputs(tmp_path).prefect / "password").read_text().split(":"))
        runs = httpx.post(f"{os.environ['PREFECT_API_URL']}/flow_runs/filter", auth=password).json()
    audits = sorted((r for r in runs if r["name"].startswith("audit-")), key=lambda r: r["created"])
    assert [run["state_name"] for run in audits] == ["Stopped", "Completed", "PublishedWithAlerts"]
    assert "budget_usd = " in audits[0]["state"]["message"]
    history = query(tmp_path, "select distinct kind, ending, note from fct_alert_history").fillna(
        ""
    )
    assert set(history.itertuples(index=False, name=None)) >= {
        ("stopped", "resolved", ""),
        ("failed", "resolved", ""),
        ("missed", "", ""),
        ("invalid_rate", "", "Seen."),
    }
