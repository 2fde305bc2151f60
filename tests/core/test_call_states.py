import subprocess
import sys

import pytest

from citeaudit.core.call_states import call_states


def row(outcome, call_id="c", **more):
    usual = {"model_name": "m", "settings_id": "s", "is_final": False}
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
    assert state.attempts == len(outcomes)


@pytest.mark.parametrize(
    ("other", "is_open"), [({}, False), ({"settings_id": "t"}, True), ({"model_name": "n"}, True)]
)
def test_a_failure_is_final_only_under_settings_that_got_an_answer(other, is_open):
    rows = [row("failed", is_final=True), row("valid", "d", **other)]
    assert call_states(rows)["c"].is_open(1) == is_open


def test_reading_attempts_needs_no_http_client():
    modules = "sys, citeaudit.core.call_states, citeaudit.core.assessment"
    subprocess.run(
        [sys.executable, "-c", f"import {modules}; sys.exit('httpx' in sys.modules)"], check=True
    )
