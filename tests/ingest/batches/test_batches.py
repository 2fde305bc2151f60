import os
import subprocess
import sys
import threading
from datetime import timedelta

import orjson
import pytest

from citeaudit.core.assessment import assess
from citeaudit.core.errors import BadInputError
from citeaudit.core.prices import cost_usd, price_of
from citeaudit.core.providers.wire import Usage
from citeaudit.core.records import now
from citeaudit.ingest.batches import caller
from citeaudit.ingest.batches.caller import APIS
from tests.standins.provider import DROP, Canned, error, in_turn
from tests.standins.provider_batches import EXPIRED, MISSING, BatchJob
from tests.standins.trial import Echo, Trial, echo, model_at

each_provider = pytest.mark.parametrize("provider", APIS)
PRICE = {"input": 2, "output": 10}
CALL_USD = (52 * 2 + 2 * 10) / 2e6  # 52 tokens read and 2 written, at half price


def batched(server, provider="openai", **settings):
    defaults = {"batch": True, "price": PRICE, "max_tokens": 20, "batch_wait_minutes": 1}
    defaults["api_key_env"] = f"{provider.upper()}_API_KEY"
    return model_at(server.url, provider=provider, **defaults | settings)


def reasons(stops):
    return [stop.reason for stop in stops]


def spent(trial):
    return trial.spend().most_usd


def once_for(item, fault):
    faults = in_turn(fault)
    return lambda prompt: faults(None) if echo(prompt) == item else None


def later(monkeypatch, **span):
    monkeypatch.setattr(caller, "now", lambda: now() + timedelta(**span))


@each_provider
def test_each_row_holds_the_system_prompt_once(tmp_path, server, provider):
    Trial(tmp_path, 2).run(batched(server, provider, system="Be fair."))
    assert [str(row).count("Be fair.") for row in server.jobs[0].rows.values()] == [1, 1]


@each_provider
def test_shuffled_results_are_joined_by_id_and_a_missing_one_is_asked_again(
    tmp_path, server, provider
):
    server.row_fault = once_for("item-3", MISSING)
    trial = Trial(tmp_path, 8)
    assert trial.run(batched(server, provider)) == []
    assert trial.statuses() == ["valid"] * 8  # valid only if it is the call's own answer
    assert [len(job.rows) for job in server.jobs] == [8, 1]
    assert not server.requests
    [missing] = [attempt for attempt in trial.attempts() if attempt.outcome == "failed"]
    assert (missing.reason, trial.spend().unsure_requests) == ("batch_row_missing", 1)
    assert trial.spend().certain_usd == pytest.approx(CALL_USD * 8)
    items = {call.call_id: call.item_id for call in trial.audit.calls()}
    for attempt in trial.attempts():
        anew = assess(attempt, trial.stage, items[attempt.call_id])
        assert (anew.outcome, anew.reason) == (attempt.outcome, attempt.reason)


@each_provider
def test_a_job_of_errors_records_every_row_as_failed_with_its_reason(tmp_path, server, provider):
    faults = {
        "item-0": error(400, "The prompt is too long."),
        "item-1": error(400, "Unknown parameter; key planted-key-0123456789."),
        "item-2": error(500),
    }
    server.row_fault = lambda prompt: faults[echo(prompt)]
    trial = Trial(tmp_path, 3)
    assert reasons(trial.run(batched(server, provider))) == ["request_rejected"]
    assert [(state.status, state.reason) for state in trial.states()] == [
        ("failed", "context_overflow"),
        ("failed", "request_rejected"),
        ("failed", "server_error"),
    ]
    assert (len(server.jobs), spent(trial)) == (1, 0)
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*.jsonl"))
    assert b"[key]" in stored
    assert b"planted" not in stored


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_an_expired_row_costs_nothing_and_is_asked_again(tmp_path, server, provider):
    server.row_fault = once_for("item-1", EXPIRED)
    trial = Trial(tmp_path, 2)
    assert trial.run(batched(server, provider)) == []
    assert [attempt.reason for attempt in trial.attempts()] == [None, "batch_expired", None]
    assert spent(trial) == pytest.approx(2 * CALL_USD)


def test_attempts_and_retries_are_bounded_as_for_direct_calls(tmp_path, server):
    faults = {"item-1": error(500), "item-2": error(400, "Odd pool.")}
    server.row_fault = lambda prompt: faults.get(echo(prompt))
    server.answer = lambda prompt: "no" if echo(prompt) == "item-0" else echo(prompt)
    trial, model = Trial(tmp_path, 4), batched(server, max_attempts=3, max_retries=4)
    assert reasons(trial.run(model)) == ["retries_exhausted"]
    assert [(state.status, state.attempts, state.is_open(3)) for state in trial.states()] == [
        ("invalid", 3, False),
        ("failed", 5, True),
        ("failed", 2, False),
        ("valid", 1, False),
    ]


@each_provider
@pytest.mark.parametrize(("limit", "value"), [("max_rows", 4), ("max_bytes", 3500)])
def test_jobs_keep_to_the_providers_limits(tmp_path, server, monkeypatch, provider, limit, value):
    monkeypatch.setattr(APIS[provider], limit, value)
    assert Trial(tmp_path, 10).run(batched(server, provider)) == []
    sizes = [len(job.rows) if limit == "max_rows" else job.size for job in server.jobs]
    assert (len(sizes) > 2, max(sizes) <= value, server.rows_taken) == (True, True, 10)


@each_provider
def test_a_later_run_collects_the_job_even_with_batches_turned_off(tmp_path, server, provider):
    server.is_holding, server.row_fault = True, once_for("item-0", error(500))
    trial = Trial(tmp_path, 5)
    for _ in range(2):
        [stop] = trial.run(batched(server, provider, batch_wait_minutes=0))
        assert (stop.reason, "5 calls" in stop.message) == ("batch_pending", True)
    assert spent(trial) > 5 * CALL_USD
    with pytest.raises(BadInputError, match="batch job"):
        trial.run(batched(server, provider, max_tokens=99))
    server.is_holding = False
    assert trial.run(batched(server, provider, batch=False)) == []
    assert (server.rows_taken, len(server.requests)) == (5, 1)
    assert spent(trial) == pytest.approx(4 * CALL_USD + 2 * CALL_USD)


KILLED_RUN = """
import sys
from pathlib import Path
from tests.standins.trial import Trial, model_at
folder, url, name = sys.argv[1:]
settings = {"batch": True, "price": {"input": 2, "output": 10}, "max_tokens": 20}
settings["api_key_env"] = f"{name.upper()}_API_KEY"
Trial(Path(folder), 6).run(model_at(url, name=name, provider=name, **settings))
"""


@each_provider
def test_a_run_killed_before_it_hears_of_its_job_pays_once(tmp_path, server, provider):
    def kill(_):
        process.kill()
        process.wait()

    server.reply_fault = kill
    process = subprocess.Popen([sys.executable, "-c", KILLED_RUN, tmp_path, server.url, provider])
    assert process.wait() != 0
    trial = Trial(tmp_path, 6)
    assert (server.rows_taken, list(trial.audit.rows("batch_events"))) == (6, [])
    assert spent(trial) > 6 * CALL_USD
    server.jobs += [BatchJob(f"other{n}", provider, "", {}, None, 0) for n in range(7)]
    assert trial.run(batched(server, provider, name=provider)) == []
    assert (trial.statuses(provider), server.rows_taken) == (["valid"] * 6, 6)
    assert spent(trial) == pytest.approx(6 * CALL_USD)


@each_provider
@pytest.mark.parametrize("fault", [DROP, error(502), Canned(200, "<html>")])
def test_a_job_whose_receipt_is_lost_is_found_and_not_sent_again(tmp_path, server, provider, fault):
    server.reply_fault = in_turn(fault)
    assert Trial(tmp_path, 3).run(batched(server, provider)) == []
    assert server.rows_taken == 3


@each_provider
def test_a_job_that_never_arrived_is_sent_again_once_that_is_sure(
    tmp_path, server, monkeypatch, provider
):
    server.start_fault = in_turn(DROP)
    trial, hasty = Trial(tmp_path, 3), batched(server, provider, batch_wait_minutes=0)
    for _ in range(2):
        [stop] = trial.run(hasty)
        assert "not yet clear" in stop.message
    later(monkeypatch, minutes=12)
    server.poll_fault = lambda _: error(500)
    assert (reasons(trial.run(hasty)), server.jobs) == (["batch_pending"], [])
    server.poll_fault = lambda _: None
    assert trial.run(batched(server, provider)) == []
    assert (server.rows_taken, spent(trial)) == (3, pytest.approx(3 * CALL_USD))


def test_anothers_anthropic_job_of_the_same_size_is_waited_for_and_not_taken(
    tmp_path, server, monkeypatch
):
    server.is_holding = True
    hasty = batched(server, "anthropic", batch_wait_minutes=0)
    Trial(tmp_path / "another", 3).run(hasty)
    server.start_fault = in_turn(DROP)
    trial = Trial(tmp_path / "ours", 3)
    trial.run(hasty)
    later(monkeypatch, minutes=12)
    assert (reasons(trial.run(hasty)), len(server.jobs)) == (["batch_pending"], 1)
    server.is_holding = False
    assert trial.run(batched(server, "anthropic")) == []
    assert [state.attempts for state in trial.states()] == [1, 1, 1]
    assert len(server.jobs) == 2


@each_provider
def test_failed_polls_and_downloads_cost_no_call_a_retry(tmp_path, server, provider):
    cut_short = Canned(200, '{"custom_id": "a"}\n{"custom')
    server.poll_fault = in_turn(DROP, error(429), Canned(503, "<html>"), cut_short, None, cut_short)
    trial = Trial(tmp_path, 3)
    assert trial.run(batched(server, provider, max_retries=0)) == []
    assert (len(trial.attempts()), server.rows_taken) == (3, 3)


def test_a_job_that_cannot_be_found_is_given_up_only_when_its_results_are_gone(
    tmp_path, server, monkeypatch
):
    trial = Trial(tmp_path, 2)
    server.poll_fault = in_turn(error(404), error(404))
    [stop] = trial.run(batched(server))
    assert ("OPENAI_API_KEY" in stop.message, server.rows_taken) == (True, 2)
    later(monkeypatch, days=46)
    assert trial.run(batched(server)) == []
    assert server.rows_taken == 4
    assert spent(trial) > 4 * CALL_USD


@each_provider
@pytest.mark.parametrize(
    ("fault", "reason"),
    [(error(401), "key_rejected"), (error(402), "quota"), (error(400), "request_rejected")],
)
def test_a_refused_job_stops_the_model_and_costs_nothing(tmp_path, server, provider, fault, reason):
    server.start_fault = lambda _: fault
    trial = Trial(tmp_path, 3)
    assert reasons(trial.run(batched(server, provider))) == [reason]
    assert (trial.statuses(), spent(trial)) == (["pending"] * 3, 0)


@pytest.mark.parametrize(("provider", "code"), [("openai", "token_limit_exceeded"), ("gemini", 8)])
def test_jobs_shrink_to_what_the_account_may_queue(tmp_path, server, provider, code):
    server.refuse = lambda job: {"code": code, "message": "Full."} if len(job.rows) > 5 else None
    trial = Trial(tmp_path, 18)
    assert trial.run(batched(server, provider)) == []
    assert (server.rows_taken, spent(trial)) == (18, pytest.approx(18 * CALL_USD))


def test_the_cap_holds_for_jobs_and_direct_calls_together_and_across_runs(tmp_path, server):
    trial, cap = Trial(tmp_path, 30), 40 * CALL_USD
    models = [batched(server), batched(server, "anthropic", name="b")]
    models.append(batched(server, name="direct", batch=False))
    committed = []
    server.start_fault = server.fault = lambda _: committed.append(spent(trial))
    server.is_holding = True
    trial.run(batched(server, batch_wait_minutes=0), budget_usd=cap)
    server.is_holding = False
    assert reasons(trial.run(*models, budget_usd=cap)) == ["budget"] * 3
    assert cap / 2 < spent(trial) <= cap
    assert 0 < committed[0] <= max(committed) <= cap
    assert trial.run(*models, budget_usd=1) == []
    assert spent(trial) == pytest.approx(4 * 30 * CALL_USD, rel=0.02)


def test_a_job_that_is_out_counts_against_the_cap_of_the_next_run(tmp_path, server):
    trial, hasty = Trial(tmp_path, 30), batched(server, batch_wait_minutes=0)
    server.is_holding = True
    trial.run(hasty, budget_usd=40 * CALL_USD)
    trial.run(hasty, budget_usd=40 * CALL_USD)
    assert len(server.jobs) == 1


def test_a_mostly_invalid_model_is_stopped_after_its_first_job(tmp_path, server):
    server.answer = lambda _: "no"
    assert reasons(Trial(tmp_path, 300).run(batched(server))) == ["mostly_invalid"]
    assert server.rows_taken == caller.TRIAL_CALLS


def test_an_interrupted_wait_leaves_the_job_for_the_next_run(tmp_path, server):
    interrupt, trial = threading.Event(), Trial(tmp_path, 2)
    server.is_holding, server.poll_fault = True, lambda _: interrupt.set()
    assert reasons(trial.run(batched(server), interrupt=interrupt)) == ["interrupted"]
    server.is_holding = False
    assert (trial.run(batched(server)), server.rows_taken) == ([], 2)


@pytest.mark.parametrize(("provider", "cached"), [("anthropic", 0.5), ("gemini", 1)])
def test_a_batch_halves_tokens_but_not_searches(provider, cached):
    price = PRICE | {"cached_input": 1, "web_search": 10}
    model = model_at(None, provider=provider, batch=True, price=price)
    usage = Usage(2_000_000, 1_000_000, cached_tokens=1_000_000, web_searches=1000)
    assert cost_usd(model, usage, now()) == pytest.approx(1 + cached + 5 + 10)


def test_a_listed_price_is_halved_too():
    direct, batch = (
        price_of(model_at(None, provider="openai", model="gpt-4o", batch=is_on))
        for is_on in (False, True)
    )
    assert (batch.input, batch.output) == (direct.input / 2, direct.output / 2) != (0, 0)


@pytest.mark.reference
@each_provider
def test_the_makers_sdk_sends_the_same_job_and_reads_the_stand_in(tmp_path, server, provider):
    assert Trial(tmp_path, 1).run(batched(server, provider)) == []
    text = Echo().prompt("item-0").text
    through_sdk = {"openai": with_openai, "anthropic": with_anthropic, "gemini": with_gemini}
    server.models = ["a", "b", "c", "d"]
    row_id, answer, client, batches = through_sdk[provider](server.url, text)
    assert (row_id, answer) == ("row", "item-0")
    assert (len(list(batches.list())), len(list(client.models.list()))) == (2, 4)
    ours, theirs = server.jobs
    assert (ours.path, *ours.rows.values()) == (theirs.path, *theirs.rows.values())


def with_openai(url, text):
    import openai

    client = openai.OpenAI(base_url=url, _strict_response_validation=True)
    messages = [{"role": "user", "content": text}]
    body = {"model": "m-1", "max_completion_tokens": 20, "messages": messages}
    row = {"custom_id": "row", "method": "POST", "url": "/v1/chat/completions", "body": body}
    file = client.files.create(file=("rows.jsonl", orjson.dumps(row)), purpose="batch")
    job = client.batches.create(input_file_id=file.id, endpoint=row["url"], completion_window="24h")
    result = client.files.content(client.batches.retrieve(job.id).output_file_id).json()
    answer = result["response"]["body"]["choices"][0]["message"]["content"]
    return result["custom_id"], answer, client, client.batches


def with_anthropic(url, text):
    import anthropic

    client = anthropic.Anthropic(base_url=url.removesuffix("/v1"), _strict_response_validation=True)
    params = {"model": "m-1", "max_tokens": 20, "messages": [{"role": "user", "content": text}]}
    job = client.messages.batches.create(requests=[{"custom_id": "row", "params": params}])
    [row] = client.messages.batches.results(job.id)
    return row.custom_id, row.result.message.content[0].text, client, client.messages.batches


def with_gemini(url, text):
    from google import genai

    client = genai.Client(
        api_key=os.environ["GEMINI_API_KEY"],
        http_options={"base_url": url.removesuffix("/v1"), "api_version": "v1"},
    )
    request = {"contents": text, "config": {"max_output_tokens": 20}, "metadata": {"key": "row"}}
    job = client.batches.create(model="m-1", src=[request], config={"display_name": "theirs"})
    [row] = client.batches.get(name=job.name).dest.inlined_responses
    return row.metadata["key"], row.response.text, client, client.batches
