import json

import pytest
from typer.testing import CliRunner

from citeaudit.cli.commands import app
from citeaudit.ingest.calls.probe import HELD_ANSWER
from tests.harness import write_study
from tests.standins import provider_replies
from tests.standins.openalex import OpenAlexStandIn
from tests.standins.provider import Canned, Provider, error
from tests.standins.provider_batches import BatchProvider

KEY = "planted-key-0123456789"
SIMULATED = "[corpus]\nsimulated = true\n[selection]\n"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with BatchProvider(lambda _: "ready") as running:
        yield running


def doctor(folder, text):
    result = CliRunner().invoke(app, ["doctor", str(write_study(folder, text))])
    assert [path.name for path in folder.iterdir()] == ["study.toml"]
    assert KEY not in result.output
    return result.exit_code, result.output.splitlines()


def entry(server, more="", table="models"):
    named = 'name = "m"\nmodel = "m-1"' if table == "models" else 'patterns = "m-*"'
    key = "" if "api_key_env" in more else 'api_key_env = "ANTHROPIC_API_KEY"\n'
    return f'[[{table}]]\n{named}\nprovider = "anthropic"\nbase_url = "{server.url}"\n{key}{more}\n'


def test_a_sound_study_gets_one_line_for_each_part_and_one_call_for_each_model(tmp_path, server):
    server.models = ["m-1", "m-2", "other"]
    hook = server.url.replace("http", "json")
    code, lines = doctor(
        tmp_path,
        SIMULATED
        + f'[alerts]\nnotify = "{hook}/${{ANTHROPIC_API_KEY}}"\n'
        + entry(server, "temperature = 0.5\nmax_tokens = 77\nbatch = true")
        + '[[models]]\nname = "sim"\nprovider = "simulated"\n'
        + entry(server, table="watch"),
    )
    subjects = ["model m", "model sim", "watch #1", "alerts.notify"]
    assert (code, [line.split(":")[0] for line in lines]) == (0, [f"ok    {s}" for s in subjects])
    assert "2 of 3" in lines[2]
    named, watched = server.requests
    assert (named.body["temperature"], named.body["max_tokens"], watched.model) == (0.5, 77, "m-2")
    assert not server.jobs


@pytest.mark.parametrize(
    ("fault", "expected", "words"),
    [
        (error(401, f"Bad key {KEY}"), 2, "ANTHROPIC_API_KEY"),
        (error(404), 2, "does not know 'm-1'"),
        (error(400, "temperature is not supported"), 2, "temperature is not supported"),
        (Canned(200, provider_replies.anthropic("", "m", 9, 9, ending="max_tokens")), 2, "Raise"),
        (error(402), 1, "balance"),
        (Canned(503, "<html>\nDown\n</html>"), 1, "not answering"),
    ],
)
def test_a_fault_is_named_and_the_other_checks_go_on(tmp_path, server, fault, expected, words):
    server.fault = lambda _: fault
    another = '[[models]]\nname = "sim"\nprovider = "simulated"\n'
    code, [model, other] = doctor(tmp_path, SIMULATED + entry(server) + another)
    assert (code, model[:4], other[:2], len(server.requests)) == (expected, "FAIL", "ok", 1)
    assert words in model


@pytest.mark.parametrize(
    ("answer", "expected"), [(json.dumps(HELD_ANSWER), 0), ("ready", 2), ('{"word": "ready"}', 2)]
)
def test_a_schema_must_be_obeyed_and_not_merely_accepted(tmp_path, server, answer, expected):
    server.answer = lambda _: answer
    code, [model] = doctor(tmp_path, SIMULATED + entry(server, "structured = true"))
    assert (code, "schema" in model) == (expected, True)
    assert "heron" not in server.requests[0].prompt


def test_what_is_wrong_on_this_machine_needs_no_call(tmp_path, server):
    code, lines = doctor(
        tmp_path,
        'budget_usd = 5\n[corpus]\nworks = "gone.jsonl"\n[selection]\n'
        + f'[alerts]\nnotify = "nonsense://{KEY}"\n'
        + entry(server)
        + '[[models]]\nname = "sim"\nprovider = "simulated"\noptions = { colour = 1 }\n'
        + entry(server, 'api_key_env = "NEVER_SET_KEY"', table="watch"),
    )
    causes = ["no known price", "colour", "NEVER_SET_KEY", "gone.jsonl", "not an Apprise URL"]
    for line, cause in zip(lines, causes, strict=True):
        assert (line[:4], cause in line) == ("FAIL", True)
    assert (code, server.requests) == (2, [])


def test_a_server_with_no_batch_api_and_no_openalex_is_noticed(tmp_path, server):
    with Provider(lambda _: "ready") as plain:
        corpus = f'[corpus]\nbase_url = "{plain.url}"\n[selection]\n'
        code, [model, source] = doctor(tmp_path, corpus + entry(plain, "batch = true"))
    assert (code, "batch API" in model, source[:12]) == (2, True, "FAIL  corpus")


def test_without_files_openalex_is_asked_once(tmp_path, server):
    with OpenAlexStandIn() as openalex:
        corpus = f'[corpus]\nbase_url = "{openalex.url}"\n[selection]\n'
        code, [_, source] = doctor(tmp_path, corpus + entry(server))
    assert (code, "OpenAlex answers" in source, len(openalex.requests)) == (0, True, 1)
