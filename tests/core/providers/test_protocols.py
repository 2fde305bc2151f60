import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.assessment import assess_reply
from citeaudit.core.providers.protocols import build_request, decode, request_headers
from citeaudit.core.providers.wire import Failure, Reply, Usage
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings
from tests.standins import provider_replies as replies
from tests.standins.trial import Echo

PROMPT = Prompt("selection", "Choose.", {"type": "object"})
SAMPLES = {
    "openai-chat": replies.chat("Yes.", "m-1", 100, 10),
    "openai-responses": replies.responses("Yes.", "m-1", 100, 10),
    "anthropic": replies.anthropic("Yes.", "m-1", 100, 10),
    "gemini": replies.gemini("Yes.", "m-1", 100, 10),
}


def model(provider, **more):
    return ModelSettings(**{"name": "m", "provider": provider, "model": "m-1"} | more)


def read(protocol, **changes):
    return decode(protocol, 200, orjson.dumps(SAMPLES[protocol] | changes).decode())


@pytest.mark.parametrize("completion", [50, 10], ids=["OpenAI includes it", "xAI does not"])
def test_chat_output_includes_reasoning(completion):
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": completion,
        "total_tokens": 150,
        "prompt_tokens_details": {"cached_tokens": 64},
        "completion_tokens_details": {"reasoning_tokens": 40},
    }
    assert read("openai-chat", usage=usage).usage == Usage(100, 50, 64, reasoning_tokens=40)


def test_gemini_thoughts_are_billed_and_not_read():
    parts = [{"text": "Perhaps no.", "thought": True}, {"text": "Ye"}, {"text": "s."}]
    searched = {"webSearchQueries": ["a", "b"]}
    reply = read(
        "gemini",
        candidates=[{"content": {"parts": parts}, "groundingMetadata": searched}],
        usageMetadata={
            "promptTokenCount": 100,
            "cachedContentTokenCount": 64,
            "candidatesTokenCount": 10,
            "thoughtsTokenCount": 40,
        },
    )
    assert reply.text == "Yes."
    assert reply.usage == Usage(100, 50, 64, reasoning_tokens=40, web_searches=2)


def test_anthropic_text_is_joined_around_searches_and_citations():
    blocks = [
        {"type": "thinking", "thinking": "Perhaps no."},
        {"type": "text", "text": "Searching."},
        {"type": "web_search_tool_result", "content": []},
        {"type": "text", "text": "Ye"},
        {"type": "text", "text": "s.", "citations": []},
    ]
    assert read("anthropic", content=blocks).text == "Searching.\nYes."


@pytest.mark.parametrize(
    ("protocol", "changes"),
    [
        ("openai-chat", {"choices": [{"message": {"content": None, "refusal": "No."}}]}),
        ("openai-chat", {"choices": [{"message": {}, "finish_reason": "content_filter"}]}),
        ("openai-responses", {"output": [{"type": "message", "content": [{"type": "refusal"}]}]}),
        ("anthropic", {"content": [], "stop_reason": "refusal"}),
        ("gemini", {"candidates": None, "promptFeedback": {"blockReason": "SAFETY"}}),
        ("gemini", {"candidates": [{"finishReason": "RECITATION"}]}),
    ],
)
def test_refusals(protocol, changes):
    assert read(protocol, **changes).ending == "refused"


def test_a_turn_that_pauses_in_a_search_has_not_reached_the_token_cap():
    paused = read("anthropic", stop_reason="pause_turn")
    assessment = assess_reply(paused, Echo(), paused.text)
    assert (assessment.outcome, assessment.reason) == ("invalid", "paused")


def test_a_temperature_goes_to_the_anthropic_version_that_takes_it():
    warm = model("anthropic", temperature=0)
    assert build_request(warm, PROMPT).body["temperature"] == 0
    assert request_headers(warm, "k")["anthropic-version"] == "2023-06-01"


def test_openrouter_may_not_drop_settings():
    request = build_request(model("openrouter", options={"provider": {"only": ["x"]}}), PROMPT)
    assert request.body["provider"] == {"require_parameters": True, "only": ["x"]}


def test_gemini_options_join_our_config_in_either_spelling():
    gemini = model("gemini", model="models/a/b?c", options={"generation_config": {"seed": 1}})
    request = build_request(gemini, PROMPT)
    assert request.settings == {"generationConfig": {"maxOutputTokens": 2048, "seed": 1}}
    assert request.path == "/models/a%2Fb%3Fc:generateContent"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["error", "code", "type", "text", "details"]), inner)
    ),
    max_leaves=4,
)


def damaged(value, draw):
    """The value with one part, at any depth, replaced by any JSON."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 5:
        return draw(JSON)
    step = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[step] = damaged(value[step], draw)
    return copy


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(list(SAMPLES)), st.sampled_from([200, 200, 400, 429]), st.data())
def test_any_body_is_a_reply_or_a_failure(protocol, status, data):
    body = orjson.dumps(damaged(SAMPLES[protocol], data.draw)).decode()
    result = decode(protocol, status, body)
    if isinstance(result, Reply):
        assert (status, type(result.text)) == (200, str)
    else:
        assert isinstance(result, Failure)
        assert result.message.startswith(f"HTTP {status}")
