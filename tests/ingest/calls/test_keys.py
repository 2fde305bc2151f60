import logging
from urllib.parse import quote

import pytest

from citeaudit.core.errors import BadInputError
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
        check_ready([model_at(server.url, provider="openai")])
    assert "SEC" not in str(raised.value)


def test_gemini_also_reads_googles_variable(tmp_path, server, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    Trial(tmp_path, 1).run(model_at(server.url, provider="gemini"))
    assert server.requests[0].headers["x-goog-api-key"] == KEY
