import gzip
import json
import socket
import time
from email.utils import formatdate

import pytest

from citeaudit.core.assessment import assess
from citeaudit.ingest.calls import caller
from tests.standins import provider_replies as replies
from tests.standins.provider import DROP, FLOOD, STALL, Canned, Provider, error, in_turn
from tests.standins.trial import Echo, Trial, echo, model_at

PRICE = {"input": 2, "output": 10, "cached_input": 0.2, "cache_write": 2.5}
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.3s"}
PER_DAY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
OVERFLOW = error(400, "Your input exceeds the limit.", code="context_length_exceeded")


def only_for(item_id, fault):
    return lambda request: fault if echo(request.prompt) == item_id else None


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (Canned(200, {"error": {"code": 429}}), "rate_limited"),
        (Canned(200, replies.chat("item", "m-1", 52, 1, ending="error")), "unreadable_reply"),
        (Canned(200, "<html>Sign in</html>"), "unreadable_reply"),
        (Canned(503, "<html>Busy</html>"), "server_error"),
        (error(529, type="overloaded_error"), "server_error"),
        (DROP, "connection_lost"),
        (STALL, "timeout"),
        (FLOOD, "reply_too_large"),
    ],
)
def test_a_passing_fault_is_recorded_and_retried(tmp_path, server, fault, reason):
    server.fault, trial = in_turn(fault), Trial(tmp_path, 1)
    assert trial.run(model_at(server.url, timeout_s=1 if fault == STALL else 60)) == []
    failed, answered = trial.attempts()
    assert (failed.outcome, failed.reason, answered.outcome) == ("failed", reason, "valid")
    assert assess(failed, trial.stage, "item-0").reason == reason


@pytest.mark.parametrize(
    "fault",
    [
        lambda: error(429, headers={"retry-after": "0.3"}),
        lambda: error(429, headers={"retry-after-ms": "300", "retry-after": "5000"}),
        lambda: error(503, headers={"retry-after": formatdate(time.time() + 1.4, usegmt=True)}),
        lambda: error(429, details=[RETRY_INFO]),
    ],
)
def test_the_wait_that_a_server_names_is_kept(tmp_path, server, fault):
    server.fault = lambda _: fault() if len(server.requests) == 1 else None
    assert Trial(tmp_path, 1).run(model_at(server.url)) == []
    first, second = server.requests
    assert second.at - first.at >= 0.3


@pytest.mark.parametrize(
    ("fault", "reason", "named"),
    [
        (error(429, type="insufficient_quota", headers={"retry-after": "1"}), "quota", "balance"),
        (error(429, details=[PER_DAY, RETRY_INFO]), "quota", "quota"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "quota", "quota"),
        (error(400, "Your credit balance is too low."), "quota", "credit"),
        (error(402), "quota", "credit"),
        (error(429, headers={"retry-after": "54000"}), "rate_limited", "wait until"),
        (error(429), "rate_limited", "later"),
        (error(401), "key_rejected", "OPENAI_API_KEY"),
        (error(400, "API key not valid."), "key_rejected", "OPENAI_API_KEY"),
        (error(404, code="model_not_found"), "model_not_found", "`model`"),
        (error(400, "Unsupported value: 'temperature'"), "request_rejected", "Unsupported value"),
        (error(500), "outage", "not answering"),
    ],
)
def test_a_model_stops_while_others_finish_and_resumes_once_mended(
    tmp_path, server, fault, reason, named
):
    server.fault = lambda request: fault if request.model == "m-1" else None
    trial = Trial(tmp_path, 8)
    broken = model_at(
        server.url, provider="openai", api_key_env="OPENAI_API_KEY", concurrency=1, max_retries=1
    )
    [stop] = trial.run(broken, model_at(server.url, name="other", model="other-1"))
    assert (stop.model_name, stop.reason) == ("m", reason)
    assert named in stop.message
    assert trial.statuses().count("failed") <= 3
    assert trial.statuses("other") == ["valid"] * 8
    assert trial.run(model_at(server.url, model="m-2")) == []
    assert trial.statuses() == ["valid"] * 8


def test_a_server_that_hangs_is_not_waited_out_retry_after_retry(tmp_path, server, monkeypatch):
    monkeypatch.setattr(caller, "LONGEST_WAIT_S", 0.05)
    server.fault, trial = lambda _: STALL, Trial(tmp_path, 20)
    [stop] = trial.run(model_at(server.url, timeout_s=0.1, concurrency=1))
    assert (stop.reason, len(trial.attempts())) == ("outage", 3)


def test_a_server_that_is_not_running_is_an_outage_that_costs_nothing(tmp_path):
    trial = Trial(tmp_path, 200)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        [stop] = trial.run(model_at(url, price=PRICE))
    assert stop.reason == "outage"
    assert ({a.reason for a in trial.attempts()}, trial.spend().most_usd) == ({"unreachable"}, 0)
    assert trial.statuses().count("pending") >= 190


@pytest.mark.parametrize(
    ("fault", "tries"), [(error(500), 3), (error(500, headers={"x-should-retry": "false"}), 1)]
)
def test_a_call_that_runs_out_of_retries_stays_open(tmp_path, server, fault, tries):
    server.fault, trial = only_for("item-1", fault), Trial(tmp_path, 4)
    [stop] = trial.run(model_at(server.url, max_retries=2))
    assert (stop.reason, len(server.requests)) == ("retries_exhausted", 3 + tries)
    server.fault = None
    assert trial.run(model_at(server.url)) == []
    assert (trial.statuses(), len(server.requests)) == (["valid"] * 4, 4 + tries)


@pytest.mark.parametrize(
    ("fault", "reason", "tries"),
    [
        (OVERFLOW, "context_overflow", 1),
        (error(400, "prompt is too long: 210000 tokens > 200000 maximum"), "context_overflow", 1),
        (error(400, type="exceed_context_size_error", n_ctx=4096), "context_overflow", 1),
        (error(400, code="data_inspection_failed"), "content_blocked", 1),
        (error(400, "Something about this prompt."), "request_rejected", 2),
    ],
)
def test_a_fault_of_one_prompt_is_final_and_the_model_goes_on(
    tmp_path, server, fault, reason, tries
):
    server.fault, trial = only_for("item-0", fault), Trial(tmp_path, 4)
    assert trial.run(model_at(server.url)) == trial.run(model_at(server.url)) == []
    assert trial.statuses() == ["failed", "valid", "valid", "valid"]
    assert (trial.states()[0].reason, len(server.requests)) == (reason, 3 + tries)


def test_overflows_are_not_final_under_settings_that_never_got_an_answer(tmp_path, server):
    server.fault = lambda request: OVERFLOW if request.body["max_tokens"] > 4000 else None
    trial = Trial(tmp_path, 4)
    [stop] = trial.run(model_at(server.url, max_tokens=100_000))
    assert stop.reason == "no_answer"
    assert trial.run(model_at(server.url)) == []
    assert trial.statuses() == ["valid"] * 4


def test_an_answer_beside_half_an_emoji_or_gzipped_unasked_is_read(tmp_path, server):
    def reply(item_id):
        return json.dumps(replies.chat(item_id, "m\ud83d \U0001f600 \\ud83d", 52, 2))

    packed = Canned(200, gzip.compress(reply("item-1").encode()), {"content-encoding": "gzip"})
    server.fault, trial = in_turn(Canned(200, reply("item-0")), packed), Trial(tmp_path, 2)
    assert trial.run(model_at(server.url, concurrency=1)) == []
    read = [(attempt.outcome, attempt.model_version) for attempt in trial.attempts()]
    assert read == [("valid", "m\ufffd \U0001f600 \\ud83d")] * 2


@pytest.mark.parametrize(
    ("fault", "reason", "named"),
    [
        (FLOOD, "reply_too_large", "8 MB"),
        (
            Canned(200, gzip.compress(bytes(9 << 20)), {"content-encoding": "gzip"}),
            "reply_too_large",
            "8 MB",
        ),
        (
            Canned(200, b"\x8b\x01", {"content-encoding": "br"}),
            "unreadable_reply",
            "compressed (br)",
        ),
        (Canned(200, "<html>Sign in</html>"), "unreadable_reply", "Sign in"),
    ],
)
def test_replies_that_cannot_be_read_are_not_called_an_outage(
    tmp_path, server, fault, reason, named
):
    server.fault = lambda _: fault
    [stop] = Trial(tmp_path, 3).run(model_at(server.url, max_retries=0))
    assert (stop.reason, named in stop.message) == (reason, True)
    assert "not answering" not in stop.message


def only_attempt(folder, server, provider, reply):
    """The attempt that this reply to a prompt of about 8,000 tokens leaves."""
    server.fault, trial = in_turn(Canned(200, reply)), Trial(folder, 1, Echo(length=32_000))
    assert trial.run(model_at(server.url, provider=provider, price=PRICE)) == []
    [attempt] = trial.attempts()
    assert assess(attempt, trial.stage, "item-0").reason == attempt.reason
    return attempt, trial.spend().certain_usd


THOUGHTS_ONLY = {
    "openai": replies.chat(None, "m-1", 8000, 2048, ending="length"),
    "anthropic": replies.anthropic("", "m-1", 8000, 2048, ending="max_tokens")
    | {"content": [{"type": "thinking", "thinking": "item-0", "signature": "s"}]},
    "gemini": {
        "candidates": [{"content": {"role": "model"}, "finishReason": "MAX_TOKENS"}],
        "usageMetadata": {"promptTokenCount": 8000, "thoughtsTokenCount": 2048},
    },
}


@pytest.mark.parametrize("provider", THOUGHTS_ONLY)
def test_all_tokens_spent_on_reasoning_is_truncated_with_its_cost(tmp_path, server, provider):
    attempt, cost_usd = only_attempt(tmp_path, server, provider, THOUGHTS_ONLY[provider])
    assert (attempt.outcome, attempt.reason) == ("invalid", "truncated")
    assert cost_usd == pytest.approx(0.016 + 0.02048)


@pytest.mark.parametrize(
    ("read", "reason"),
    [(2050, "prompt_truncated"), (4096, "prompt_truncated"), (5500, None), (0, None)],
)
def test_a_prompt_that_was_read_in_part_is_not_scored(tmp_path, server, read, reason):
    reply = replies.chat("item-0", "m-1", read, 200)
    assert only_attempt(tmp_path, server, "ollama", reply)[0].reason == reason


def test_a_cached_prompt_was_read_whole_and_each_part_has_its_price(tmp_path, server):
    reply = replies.anthropic("item-0", "m-1", 1, 100)
    reply["usage"] |= {"cache_read_input_tokens": 7000, "cache_creation_input_tokens": 999}
    attempt, cost_usd = only_attempt(tmp_path, server, "anthropic", reply)
    assert (attempt.outcome, attempt.usage.input_tokens) == ("valid", 8000)
    assert cost_usd == pytest.approx((1 * 2 + 7000 * 0.2 + 999 * 2.5 + 100 * 10) / 1e6)


def test_the_model_that_a_reply_names_is_recorded(tmp_path, server):
    attempt, _ = only_attempt(tmp_path, server, "deepseek", replies.chat("item-0", "m-2", 8000, 2))
    assert (attempt.settings["model"], attempt.model_version) == ("m-1", "m-2")


def test_a_redirect_is_not_followed(tmp_path, server):
    with Provider(echo) as elsewhere:
        server.fault = lambda _: Canned(307, headers={"location": f"{elsewhere.url}/messages"})
        [stop] = Trial(tmp_path, 2).run(model_at(server.url, provider="anthropic"))
    assert (stop.reason, elsewhere.requests) == ("redirected", [])
