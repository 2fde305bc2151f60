import subprocess
import sys

import pytest

from citeaudit.core.call_states import call_states, committed_usd


def row(outcome, call_id="c", **more):
    usual = {"model_name": "m", "settings_id": "s", "is_final": False, "cost_usd": 0.25}
    return usual | {"call_id": call_id, "outcome": outcome, "reason": outcome} | more


@pytest.mark.parametrize(
    ("outcomes", "status", "is_open"),
    [
        ([], "pending", True),
        (["failed", "failed", "failed"], "failed", True),
        (["invalid", "failed"], "invalid", True),
        (["failed", "invalid", "invalid"], "invalid", False),
        (["invalid", "valid"], "valid", False),
        (["valid", "invalid"], "valid", False),
    ],
)
def test_a_calls_state_with_two_attempts_allowed(outcomes, status, is_open):
    state = call_states(map(row, outcomes))["c"]
    assert (state.status, state.is_open(2)) == (status, is_open)
    assert (state.attempts, state.cost_usd) == (len(outcomes), 0.25 * len(outcomes))


@pytest.mark.parametrize(
    ("other", "is_open"), [({}, False), ({"settings_id": "t"}, True), ({"model_name": "n"}, True)]
)
def test_a_failure_is_final_only_under_settings_that_got_an_answer(other, is_open):
    rows = [row("failed", is_final=True), row("valid", "d", **other)]
    assert call_states(rows)["c"].is_open(1) == is_open


def test_unknown_costs_count_at_their_worst():
    intents = [{"attempt_id": name, "reserved_usd": 8} for name in ("paid", "free", "cut", "lost")]
    costs = {"paid": 1, "free": 0, "cut": None, "no intent": 2, "no price": None}
    attempts = [{"attempt_id": name, "cost_usd": cost} for name, cost in costs.items()]
    assert committed_usd(attempts, intents) == 1 + 8 + 8 + 2


def test_reading_attempts_needs_no_http_client():
    modules = "sys, citeaudit.core.call_states, citeaudit.core.assessment"
    subprocess.run(
        [sys.executable, "-c", f"import {modules}; sys.exit('httpx' in sys.modules)"], check=True
    )
