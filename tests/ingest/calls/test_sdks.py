"""Our requests are those of each maker's SDK, and the SDK accepts the stand-in's replies."""

import os

import pytest

from tests.standins.trial import SCHEMA, Echo, Trial, model_at

pytestmark = pytest.mark.reference

TEXT = Echo().prompt("item-0").text
MESSAGES = [{"role": "user", "content": TEXT}]
both_ways = pytest.mark.parametrize("is_full", [False, True], ids=["plain", "every setting"])


def assert_same_request(folder, server, headers, web_search=False, **settings):
    model = model_at(server.url, api_key_env=f"{settings['provider'].upper()}_API_KEY", **settings)
    Trial(folder, 1, Echo(web_search=web_search)).run(model)
    theirs, ours = server.requests
    assert (ours.path, ours.body) == (theirs.path, theirs.body)
    for name in ("content-type", *headers):
        assert ours.headers[name] == theirs.headers[name]


def openai_client(server):
    import openai

    return openai.OpenAI(base_url=server.url, _strict_response_validation=True)


@both_ways
def test_openai_chat(tmp_path, server, is_full):
    held = {"name": "answer", "strict": True, "schema": SCHEMA}
    theirs = {
        "temperature": 0,
        "reasoning_effort": "none",
        "response_format": {"type": "json_schema", "json_schema": held},
    }
    ours = {"temperature": 0, "options": {"reasoning_effort": "none"}, "structured": True}
    reply = openai_client(server).chat.completions.create(
        model="m-1", messages=MESSAGES, max_completion_tokens=2048, **theirs if is_full else {}
    )
    assert reply.choices[0].message.content == "item-0"
    assert_same_request(
        tmp_path, server, ["authorization"], provider="openai", **ours if is_full else {}
    )


def test_openai_web_search(tmp_path, server):
    reply = openai_client(server).responses.create(
        model="m-1",
        input=TEXT,
        max_output_tokens=2048,
        tools=[{"type": "web_search"}],
        max_tool_calls=5,
        include=["web_search_call.action.sources"],
        store=False,
        reasoning={"effort": "low"},
        text={
            "verbosity": "low",
            "format": {"type": "json_schema", "name": "answer", "strict": True, "schema": SCHEMA},
        },
    )
    assert reply.output_text == "item-0"
    ours = {"structured": True, "options": {"reasoning_effort": "low", "verbosity": "low"}}
    assert_same_request(tmp_path, server, ["authorization"], True, provider="openai", **ours)


@both_ways
def test_anthropic(tmp_path, server, is_full):
    import anthropic

    client = anthropic.Anthropic(
        base_url=server.url.removesuffix("/v1"),
        api_key=os.environ["ANTHROPIC_API_KEY"],
        _strict_response_validation=True,
    )
    held = {"type": "json_schema", "schema": anthropic.transform_schema(SCHEMA)}
    theirs = {
        "output_config": {"effort": "low", "format": held},
        "tools": [{"type": "web_search_20250305", "name": "web_search", "max_uses": 5}],
    }
    ours = {"structured": True, "options": {"output_config": {"effort": "low"}}} if is_full else {}
    reply = client.messages.create(
        model="m-1", messages=MESSAGES, max_tokens=2048, **theirs if is_full else {}
    )
    assert reply.content[0].text == "item-0"
    headers = ["authorization", "anthropic-version"]
    assert_same_request(tmp_path, server, headers, is_full, provider="anthropic", **ours)


@both_ways
def test_gemini(tmp_path, server, is_full):
    from google import genai

    client = genai.Client(
        api_key=os.environ["GEMINI_API_KEY"],
        http_options={"base_url": server.url.removesuffix("/v1"), "api_version": "v1"},
    )
    theirs = {
        "temperature": 0,
        "seed": 7,
        "response_mime_type": "application/json",
        "response_json_schema": SCHEMA,
        "tools": [{"google_search": {}}],
    }
    ours = {"temperature": 0, "structured": True, "options": {"generationConfig": {"seed": 7}}}
    config = {"max_output_tokens": 2048} | (theirs if is_full else {})
    reply = client.models.generate_content(model="m-1", contents=TEXT, config=config)
    assert (reply.text, reply.usage_metadata.prompt_token_count) == ("item-0", 52)
    assert_same_request(
        tmp_path, server, ["x-goog-api-key"], is_full, provider="gemini", **ours if is_full else {}
    )
