import html
import logging
from urllib.parse import quote

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.keys import OPENALEX_KEY, api_key, service_key, without_key
from citeaudit.ingest.calls.engine import check_ready
from tests.standins import provider_replies as replies
from tests.standins.provider import Canned, error, in_turn
from tests.standins.trial import Trial, model_at

KEY = "sk-planted/0123456789+SECRET="


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_an_echoed_key_is_kept_nowhere(tmp_path, server, monkeypatch, caplog, provider):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("MY_KEY", f" {KEY}\r\n")
    escaped = KEY.replace("/", "\\/").replace("+", "\\u002B")
    server.fault = in_turn(
        Canned(500, f"<p>?key={quote(KEY, safe='')}</p>"),
        Canned(200, f'{{"error": {{"message": "{escaped}"}}}}'),
        error(401, f"Incorrect API key: {KEY}"),
    )
    model = model_at(server.url, provider=provider, api_key_env="MY_KEY")
    [stop] = Trial(tmp_path, 1).run(model)
    assert KEY in str(server.requests[0].headers)
    stored = "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))
    assert stored.count("[key]") == 3
    assert "SECRET" not in stored + stop.message + caplog.text


def test_a_placeholder_key_does_not_alter_answers(tmp_path, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "item")
    server.fault = in_turn(Canned(200, replies.chat("item-0", "m-1", 52, 2)))
    trial = Trial(tmp_path, 1)
    trial.run(model_at(server.url, api_key_env="MY_KEY"))
    assert trial.statuses() == ["valid"]


def test_a_compatible_server_gets_no_other_providers_key(tmp_path, server):
    Trial(tmp_path, 1).run(model_at(server.url))
    assert "planted" not in str(server.requests[0].headers)


@pytest.mark.parametrize("key", ["", " ", '"SECRET"', "Bearer SECRET", "SEC\nRET", "SECRET…"])
def test_a_missing_or_malformed_key_is_named_and_not_shown(server, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(BadInputError, match="OPENAI_API_KEY") as raised:
        check_ready([model_at(server.url, api_key_env="OPENAI_API_KEY")])
    assert "SEC" not in str(raised.value)


def test_gemini_also_reads_googles_variable(tmp_path, server, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    assert api_key(model_at(None, provider="gemini")) == KEY
    Trial(tmp_path, 1).run(model_at(server.url, provider="gemini", api_key_env="GOOGLE_API_KEY"))
    assert server.requests[0].headers["x-goog-api-key"] == KEY


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_a_providers_key_is_not_sent_to_another_server(tmp_path, server, provider):
    server.fault = lambda _: error(401)
    [stop] = Trial(tmp_path, 1).run(model_at(server.url, provider=provider))
    assert "planted" not in str(server.requests[0].headers)
    assert "was sent none" in stop.message
    assert "`api_key_env`" in stop.message


@pytest.mark.parametrize(
    ("provider", "url", "is_its_own"),
    [
        ("openai", None, True),
        ("openai", "https://eu.api.openai.com/v1", True),
        ("dashscope", "https://ws1.ap-southeast-1.maas.aliyuncs.com/compatible-mode/v1", True),
        ("dashscope", "https://bucket.oss.aliyuncs.com/v1", False),
        ("openai", "http://api.openai.com/v1", False),
        ("openai", "https://api.openai.com.example/v1", False),
        ("openai", "https://example.org/api.openai.com/", False),
        ("openai", "https://api.x.ai/v1", False),
    ],
)
def test_which_addresses_are_a_providers_own(provider, url, is_its_own):
    assert bool(api_key(model_at(url, provider=provider))) == is_its_own


def test_openalexs_key_is_for_openalex_and_this_machine(monkeypatch):
    monkeypatch.setenv(OPENALEX_KEY, KEY)
    urls = ["https://content.openalex.org", "http://127.0.0.1:9/", "https://localhost.example"]
    assert [service_key(OPENALEX_KEY, url) for url in urls] == [KEY, KEY, ""]


@pytest.mark.parametrize(
    "echo",
    [
        KEY.replace("/", "&#x2F;").replace("+", "&#43;").replace("=", "&equals;"),
        html.escape(KEY.replace("/", "&#47;")),
        quote(quote(KEY, safe=""), safe=""),
        KEY[:20],
        KEY[5:14],
        "sk-pla*********",
        "sk-...",
    ],
)
def test_an_escaped_cut_or_masked_echo_is_hidden(echo):
    assert without_key(f"Bad key: {echo} (401)...", KEY) == "Bad key: [key] (401)..."


def test_a_word_of_a_placeholder_key_stays_in_an_answer():
    answer = "More work is required."
    assert without_key(answer, "sk-no-key-required", is_error=False) == answer


def test_a_key_goes_where_the_address_says_and_is_recorded_nowhere(tmp_path, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "gateway-SECRET-0123456789")
    server.fault = lambda request: error(404, f"no route {request.path}")
    model = model_at(server.url.replace("/v1", "/[key]/v1"), api_key_env="MY_KEY")
    [stop] = Trial(tmp_path, 1).run(model)
    assert server.requests[0].path == "/gateway-SECRET-0123456789/v1/chat/completions"
    stored = "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))
    assert "SECRET" not in stored + stop.message
