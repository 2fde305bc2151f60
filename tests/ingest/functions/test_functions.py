"""A user's Python function as a subject, in real processes."""

import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import pytest

from citeaudit.core.assessment import assess
from citeaudit.core.errors import BadInputError
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.functions import host
from citeaudit.ingest.functions.processes import check_function
from tests import harness
from tests.standins.trial import Trial

KEY = "shelf-0123456789/abcdef"


def tool(folder, code, target="tool.py:answer", **settings):
    (folder / "tool.py").write_text(textwrap.dedent(code))
    return ModelSettings(name="m", provider="python", model=target, **settings).within(folder)


def reads(trial):
    items = {call.call_id: call.item_id for call in trial.audit.calls()}
    return [assess(each, trial.stage, items[each.call_id]) for each in trial.attempts()]


def has_ended(process_id):
    for _ in range(200):
        state = "Z"
        with suppress(FileNotFoundError, ProcessLookupError):
            state = Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0]
        if state == "Z":
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("prefix", ["", "async "])
@pytest.mark.parametrize("target", ["tool.py:answer", "tool:answer"])
def test_a_function_is_asked_once_and_its_prints_are_no_answer(tmp_path, capfd, prefix, target):
    code = f"""
        print("loading")
        {prefix}def answer(request):
            print("thinking")
            return request.prompt.split()[0]
    """
    trial, model = Trial(tmp_path, 4), tool(tmp_path, code, target, concurrency=2)
    assert trial.run(model) == trial.run(model) == []
    assert sorted(read.answer for read in reads(trial)) == [f"item-{n}" for n in range(4)]
    printed = capfd.readouterr()
    assert (printed.out, printed.err.count("thinking")) == ("", 4)
    assert "tool" not in sys.modules
    assert not any(str(tmp_path) in path.read_text() for path in tmp_path.rglob("*.jsonl"))


def test_a_selection_gives_it_the_parts_of_the_prompt(tmp_path):
    code = """
        def answer(request):
            assert (request.kind, request.question) == ("selection", None)
            assert all(line in request.prompt for line in request.query.splitlines())
            assert all(f"[{c.id}]\\n{c['text']}" in request.prompt for c in request.candidates)
            return (c.id for c in request.candidates[request.options["n"] :][: request.count])
    """
    tool(tmp_path, code)
    study = """
        corpus = {simulated = true, focal_per_field = 1}
        selection = {arms = ["retest"]}
        models = [{name = "m", provider = "python", model = "tool.py:answer", options = {n = 20}}]
    """
    collection = harness.collect(harness.write_study(tmp_path, study))
    assert collection.stops == []
    texts = {json.loads(attempt.body)["text"] for attempt in collection.audit.attempts()}
    assert texts == {json.dumps([f"R{n}" for n in range(21, 31)])}


@pytest.mark.parametrize(
    ("fault", "reason", "message"),
    [
        (
            "raise ValueError('no index')",
            "function_error",
            "ValueError: no index (tool.py, line 5)",
        ),
        ("sys.exit(3)", "function_error", "SystemExit: 3"),
        ("os._exit(7)", "function_error", "its process ended with exit code 7"),
        ("input()", "function_error", "EOFError"),
        ("return None", "function_error", "must return text or a list"),
        ("return [object()]", "function_error", "cannot be written as JSON"),
        ("return 'x' * 2**24", "reply_too_large", "over 8 MB"),
    ],
)
def test_a_fault_costs_one_call_which_the_next_run_asks_anew(tmp_path, fault, reason, message):
    code = f"""
        import os, sys
        def answer(request):
            if request.prompt.startswith("item-1") and not os.path.exists("mended"):
                {fault}
            return request.prompt.split()[0]
    """
    trial, model = Trial(tmp_path, 3), tool(tmp_path, code)
    (stop,) = trial.run(model)
    assert trial.statuses() == ["valid", "failed", "valid"]
    assert reads(trial)[1].reason == reason
    assert message in reads(trial)[1].text
    assert message in stop.message
    (tmp_path / "mended").touch()
    assert (trial.run(model), len(trial.attempts())) == ([], 4)


def test_a_function_that_always_fails_is_stopped(tmp_path):
    trial = Trial(tmp_path, 40)
    trial.run(tool(tmp_path, "answer = lambda request: 1 / 0"))
    assert trial.statuses() == ["failed"] * 30 + ["pending"] * 10


HANGING = """
    import os, subprocess, threading, time
    threading.Thread(target=time.sleep, args=[600]).start()
    def answer(request):
        child = subprocess.Popen(["sleep", "600"])
        print(os.getpid(), child.pid, file=open("ids", "a"), flush=True)
        time.sleep(600 * request.prompt.startswith("item-0"))
        return request.prompt.split()[0]
"""


def test_a_hung_call_times_out_and_nothing_outlives_the_run(tmp_path):
    trial = Trial(tmp_path, 2)
    trial.run(tool(tmp_path, HANGING, timeout_s=2))
    assert [state.reason for state in trial.states()] == ["timeout", None]
    process_ids = (tmp_path / "ids").read_text().split()
    assert len(process_ids) == 4
    assert all(map(has_ended, process_ids))


def test_a_hung_function_ends_when_its_run_is_killed(tmp_path):
    tool(tmp_path, HANGING)
    ended = subprocess.run(  # to the host, a killed run is a pipe that closes
        [sys.executable, "-P", host.__file__, "tool.py:answer"],
        input=b'{"prompt": "item-0", "candidates": null}\n',
        stdout=subprocess.DEVNULL,
        cwd=tmp_path,
        start_new_session=True,
        timeout=60,
    )
    assert ended.returncode == -9
    assert all(map(has_ended, (tmp_path / "ids").read_text().split()))


def test_no_key_of_the_functions_is_recorded(tmp_path):
    code = f"""
        import os, urllib.parse
        key = os.environ["SHELF_API_KEY"] = {KEY!r}  # as a .env file would
        def answer(request):
            if request.prompt.startswith("item-0"):
                return [{{"url": "https://a.example/?k=" + urllib.parse.quote(key, safe="")}}]
            raise OSError(key + " at https://me:hunter2@a.example/?api_key=written-out&q=1")
    """
    trial = Trial(tmp_path, 2)
    trial.run(tool(tmp_path, code))
    assert [read.text for read in reads(trial)] == [
        '[{"url": "https://a.example/?k=[key]"}]',
        "OSError: [key] at https://[key]@a.example/?api_[key]&q=1 (tool.py, line 7)",
    ]
    assert "SHELF_API_KEY" not in os.environ


def test_an_edit_changes_its_version_and_not_its_identity(tmp_path):
    model = tool(tmp_path, "answer = str")
    first = check_function(model)
    edited = tool(tmp_path, "answer = str\n__version__ = '2.0'")
    assert check_function(edited).startswith("tool.py:answer 2.0@")
    assert first.split("@")[1] != check_function(edited).split("@")[1]
    assert model.identity == edited.within(tmp_path / "moved").identity
    assert model.identity != tool(tmp_path, "", options={"depth": 2}).identity


@pytest.mark.parametrize(
    ("code", "target", "words"),
    [
        ("", "other.py:answer", "there is no file at"),
        ("", "tool.py:answer", "has no attribute 'answer'"),
        ("answer = 1", "tool.py:answer", "answer is not a function"),
        ("def answer(:", "tool.py:answer", "SyntaxError.*tool.py, line 1"),
        ("import absent_library", "tool:answer", "No module named 'absent_library'"),
    ],
)
def test_a_function_that_cannot_load_is_refused(tmp_path, code, target, words):
    with pytest.raises(BadInputError, match=words):
        check_function(tool(tmp_path, code, target))


@pytest.mark.parametrize(
    ("fault", "failing", "is_closed"),
    [
        ("raise KeyError('no such topic')", 1, True),
        ("raise KeyError('no such topic')", 2, False),
        ("raise ConnectionError('index')", 1, False),
        ("raise MemoryError", 1, False),
        ("os._exit(7)", 1, False),
    ],
)
def test_an_exception_on_a_few_calls_is_final_in_a_second_run(tmp_path, fault, failing, is_closed):
    code = f"""
        import os
        def answer(request):
            if request.prompt < "item-{failing}":
                {fault}
            return request.prompt.split()[0]
    """
    trial, model = Trial(tmp_path, 3), tool(tmp_path, code)
    assert trial.run(model)
    assert (trial.run(model) == []) == is_closed
    assert trial.statuses() == ["failed"] * failing + ["valid"] * (3 - failing)
    assert trial.states()[0].is_final == is_closed
