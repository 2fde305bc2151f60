import errno
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from citeaudit.core.assessment import assess
from citeaudit.core.errors import BadInputError
from citeaudit.core.providers.presets import PRESETS
from citeaudit.core.study.models import ModelSettings
from tests.data import ROOT
from tests.standins.provider import Provider, chaos, error, in_turn
from tests.standins.trial import Echo, Trial, echo, model_at

NETWORKED = [name for name, preset in PRESETS.items() if "max_tokens" not in preset.unused]
PRICE = {"input": 1, "output": 4}


@pytest.mark.parametrize("provider", NETWORKED)
def test_each_call_is_asked_once_and_can_be_read_again(tmp_path, server, provider):
    trial, model = Trial(tmp_path, 3), model_at(server.url, provider=provider)
    assert trial.run(model) == trial.run(model) == []
    assert len(server.requests) == 3
    items = {call.call_id: call.item_id for call in trial.audit.calls()}
    for attempt in trial.attempts():
        read = assess(attempt, trial.stage, items[attempt.call_id])
        assert (read.answer, read.model_version) == (items[attempt.call_id], "m-1")
        assert (read.input_tokens, read.output_tokens) == (52, 2)
        assert "abstract" not in str(attempt.settings)


@pytest.mark.parametrize("provider", [n for n, preset in PRESETS.items() if preset.search_protocol])
def test_web_search_is_honoured(tmp_path, server, provider):
    trial = Trial(tmp_path, 1, Echo(web_search=True))
    trial.run(model_at(server.url, provider=provider))
    assert trial.statuses() == ["valid"]
    assert "search" in str(server.requests[0].body["tools"]).lower()


def test_web_search_is_refused_where_it_cannot_be_honoured(tmp_path, server):
    with pytest.raises(BadInputError, match="cannot search the web"):
        Trial(tmp_path, 1, Echo(web_search=True)).run(model_at(server.url))
    assert not server.requests


def test_a_transport_retry_is_not_one_of_max_attempts(tmp_path, server):
    server.answer, server.fault = lambda _: "Hmm.", in_turn(error(500), None, error(500))
    trial = Trial(tmp_path, 1)
    assert trial.run(model_at(server.url, max_attempts=2)) == []
    outcomes = [(attempt.sequence, attempt.outcome) for attempt in trial.attempts()]
    assert outcomes == [(1, "failed"), (2, "invalid"), (3, "failed"), (4, "invalid")]
    server.answer = echo
    trial.run(model_at(server.url, max_attempts=5))
    assert (trial.statuses(), len(server.requests)) == (["valid"], 5)


def test_a_changed_prompt_is_not_sent(tmp_path, server):
    trial, model = Trial(tmp_path, 3), model_at(server.url)
    trial.plan(model)
    trial.stage = Echo(length=201)
    with pytest.raises(BadInputError, match="no longer the one that was planned"):
        trial.run(model)
    assert not server.requests


def test_an_answer_is_kept_when_its_reader_breaks(tmp_path, server):
    trial = Trial(tmp_path, 200)
    trial.stage.read = lambda item_id, text: 1 / 0
    with pytest.raises(ZeroDivisionError):
        trial.run(model_at(server.url))
    assert 0 < len(trial.attempts()) == len(server.requests) <= 8


def test_a_stuck_model_holds_up_no_other(tmp_path, server, monkeypatch):
    released = threading.Event()

    def held(prompt):
        assert released.wait(20)
        return echo(prompt)

    def release_when_done(name, progress):
        if name == "m" and progress.done == progress.total:
            released.set()

    responders = {"offline": lambda prompt, seed: held(prompt.text)}
    trial, server.delay_s = Trial(tmp_path, 12), 0.2
    with Provider(held) as slow:
        models = [
            model_at(slow.url, name="slow"),
            ModelSettings(name="offline", provider="simulated"),
            model_at(server.url, concurrency=3),
        ]
        assert trial.run(*models, on_progress=release_when_done, responders=responders) == []
    assert [attempt.model_name for attempt in trial.attempts()[:12]] == ["m"] * 12
    assert trial.statuses("slow") == trial.statuses("offline") == ["valid"] * 12
    assert server.most_in_flight == 3


def test_an_offline_model_gets_a_new_seed_for_each_answer(tmp_path):
    responders = {"m": lambda prompt, seed: str(seed)}
    answers = []
    for folder, sittings in (("at once", [3]), ("resumed", [1, 3])):
        trial = Trial(tmp_path / folder, 4)
        for most in sittings:
            trial.run(
                ModelSettings(name="m", provider="simulated", max_attempts=most),
                responders=responders,
            )
        answers.append({(a.call_id, a.sequence): a.body for a in trial.attempts()})
    assert answers[0] == answers[1]
    assert len(set(answers[0].values())) == 12


def test_a_paid_model_that_is_mostly_invalid_is_stopped_until_its_owner_insists(tmp_path, server):
    server.answer = lambda _: "Hmm."
    trial = Trial(tmp_path, 40)
    for _ in range(2):
        [stop] = trial.run(model_at(server.url, price=PRICE, concurrency=2))
        assert stop.reason == "mostly_invalid"
        assert len(server.requests) <= 21
    assert trial.run(model_at(server.url, price=PRICE, stop_if_mostly_invalid=False)) == []
    assert trial.statuses() == ["invalid"] * 40


def test_a_free_model_finishes_however_invalid(tmp_path, server):
    server.answer = lambda _: "Hmm."
    trial = Trial(tmp_path, 30)
    assert trial.run(model_at(server.url, concurrency=2)) == []
    assert trial.statuses() == ["invalid"] * 30


def test_chaos_loses_no_answer_and_buys_none_twice(tmp_path, server):
    server.fault = chaos(1 / 3)
    trial = Trial(tmp_path, 150)
    assert trial.run(model_at(server.url, timeout_s=0.5, max_retries=12, concurrency=32)) == []
    assert trial.statuses() == ["valid"] * 150
    outcomes = Counter(attempt.reason for attempt in trial.attempts())
    assert outcomes.pop(None) == 150
    assert len(outcomes) == 5


def test_a_full_disk_stops_calling_and_loses_nothing_recorded(tmp_path, server, monkeypatch):
    trial, model = Trial(tmp_path, 40), model_at(server.url, concurrency=2)
    trial.plan(model)
    room, write = 5000, os.write

    def write_while_there_is_room(descriptor, data):
        nonlocal room
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        written = write(descriptor, data[:room])
        room -= written
        return written

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write_while_there_is_room)
        [stop] = trial.run(model)
    assert (stop.reason, stop.model_name) == ("disk_full", None)
    kept = trial.attempts()
    assert 0 < len(kept) < len(server.requests) <= len(kept) + 2
    assert trial.run(model) == []
    assert trial.attempts()[: len(kept)] == kept
    assert len(trial.attempts()) == 40


def test_an_interrupt_from_another_thread_lets_calls_in_flight_land(tmp_path, server):
    interrupt, trial, server.delay_s = threading.Event(), Trial(tmp_path, 500), 0.1
    server.fault = lambda _: interrupt.set()
    with ThreadPoolExecutor() as threads:
        [stop] = threads.submit(trial.run, model_at(server.url), interrupt=interrupt).result()
    assert stop.reason == "interrupted"
    assert trial.statuses().count("valid") == len(server.requests) < 500


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("name", "landing_s"), [("SIGKILL", 0), ("SIGINT", 0.1), ("SIGINT", 60)])
def test_a_stopped_run_repeats_only_the_calls_that_did_not_land(tmp_path, server, name, landing_s):
    script = (
        "import pathlib, signal, sys; from tests.standins.trial import Trial, model_at;"
        f"from citeaudit.ingest.calls import engine; engine.LANDING_S = {landing_s};"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"Trial(pathlib.Path(sys.argv[1]), 40).run(model_at(sys.argv[2], price={PRICE}))"
    )
    delay_s, lost = (2, 0) if landing_s > 2 else (60, 8)
    server.fault = lambda _: setattr(server, "delay_s", delay_s * (len(server.requests) > 15))
    command = [sys.executable, "-c", script, tmp_path, server.url]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as child:
        while len(server.requests) < 15 + 8 and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(getattr(signal, name))
    assert len(server.requests) == 15 + 8
    trial, server.fault, server.delay_s = Trial(tmp_path, 40), None, 0
    assert trial.run(model_at(server.url, price=PRICE)) == []
    assert (trial.statuses(), len(server.requests)) == (["valid"] * 40, 40 + lost)
    unrecorded = trial.spend().unsure_usd
    assert int(unrecorded / (2048 * 4e-6)) == lost
