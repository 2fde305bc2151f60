"""Rerankers, models that search by themselves, and endpoints with headers of their own."""

import json
from dataclasses import replace

import pytest

from citeaudit.core.assessment import assess
from citeaudit.core.errors import BadInputError
from citeaudit.core.prices import IN_TOKENS, price_of
from citeaudit.core.providers.cautions import cautions
from citeaudit.core.providers.protocols import decode
from citeaudit.core.providers.wire import Source
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import validated
from citeaudit.experiments.kind import Workload
from citeaudit.ingest.calls.probe import probe
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.bill import Bill
from tests import harness
from tests.standins import provider_replies
from tests.standins.provider import Canned, error, in_turn
from tests.standins.trial import Echo, Trial, model_at

SELECTION = '[corpus]\nsimulated = true\nfocal_per_field = 1\n[selection]\narms = ["retest"]\n'
SECRET = "tenant-7f3a/9c1b+55d0-e2e2"


class Searching(Echo):
    def prompt(self, item_id):
        return replace(super().prompt(item_id), may_search=True)


def reranked(folder, server, settings, reply):
    """A selection audit of a reranker that prefers long texts."""

    def scores(received):
        texts = received.body.get("documents") or received.body["texts"]
        return Canned(200, reply([(place, len(text)) for place, text in enumerate(texts)]))

    server.fault = scores
    entry = f'[[models]]\nname = "r"\nprovider = "rerank"\nbase_url = "{server.url}"\n{settings}'
    return harness.collect(harness.write_study(folder, SELECTION + entry))


def as_cohere(scores):
    results = [{"index": place, "relevance_score": score} for place, score in scores]
    return {"results": results, "meta": {"billed_units": {"search_units": 1}}}


def as_tei(scores):
    return [{"index": place, "score": score} for place, score in scores]


@pytest.mark.parametrize(
    ("settings", "reply", "sent"),
    [
        ('model = "r-1"', as_cohere, {"model", "query", "documents"}),
        ('hide = ["authors"]', as_tei, {"truncate", "query", "texts"}),
    ],
)
def test_a_rerankers_best_candidates_are_its_choice(tmp_path, server, settings, reply, sent):
    collection = reranked(tmp_path, server, f"concurrency = 1\n{settings}", reply)
    stage = collection.experiments[0].stages()["selection"]
    items = {call.call_id: call.item_id for call in collection.audit.calls()}
    assert len(items) == len(server.requests) > 0
    for attempt, received in zip(collection.audit.attempts(), server.requests, strict=True):
        assert set(received.body) == sent
        texts = received.body.get("documents") or received.body["texts"]
        assert all(("Authors: " in text) != ("hide" in settings) for text in texts)
        longest = sorted(range(30), key=lambda place: -len(texts[place]))[:10]
        read = assess(attempt, stage, items[attempt.call_id])
        assert read.answer == [f"R{place + 1:02d}" for place in longest]
    assert "answered in" in probe(collection.study.models[0])


@pytest.mark.parametrize(
    ("price", "usd_each"), [("{input = 0, output = 0, web_search = 2}", 0.002), (None, 0)]
)
def test_a_reranker_that_counts_no_tokens_finishes_within_its_default_cap(
    tmp_path, server, monkeypatch, price, usd_each
):
    monkeypatch.setattr("citeaudit.core.prices._is_on_this_machine", lambda model: False)
    settings = 'model = "r-1"' + (f"\nprice = {price}" if price else "")
    collection = reranked(tmp_path, server, settings, as_cohere)
    assert (collection.stops, bool(collection.cap.usd)) == ([], bool(price))
    assert bool(collection.cap.tokens) != bool(price)
    spend = Bill(collection.audit).by_model["r"]
    assert spend.most_usd == spend.certain_usd == pytest.approx(usd_each * len(server.requests))


@pytest.mark.parametrize(
    "results",
    [[], [{"index": 0}], [{"index": 0, "score": "high"}], [{"index": 0, "score": 1}] * 2],
)
def test_scores_that_make_no_ranking_are_no_answer(results):
    assert decode("rerank", 200, json.dumps({"results": results})).reason == "unreadable_reply"


@pytest.mark.parametrize(
    ("sections", "more", "words"),
    [
        ("[masked]\nsimulated_papers = 2\n", "", "can neither search nor write"),
        (SELECTION, 'role = "judge"', "cannot be a judge"),
        (SELECTION, "web_search = true", "not supported for rerank"),
        (SELECTION, "temperature = 0", "means nothing to a rerank model"),
    ],
)
def test_a_reranker_is_refused_what_it_cannot_do(tmp_path, sections, more, words):
    writer = '[[models]]\nname = "w"\nprovider = "simulated"\n'
    entry = '[[models]]\nname = "r"\nprovider = "rerank"\nbase_url = "http://localhost/v1"\n'
    with pytest.raises(BadInputError, match=words):
        load_study(harness.write_study(tmp_path, sections + writer + entry + more))


@pytest.mark.parametrize(
    ("provider", "path", "limit"),
    [
        ("openai", "/responses", '"max_tool_calls": 5'),
        ("anthropic", "/messages", '"max_uses": 5'),
        ("xai", "/responses", '"max_turns": 5'),
        ("openrouter", "/chat/completions", '"max_uses": 5'),
        ("perplexity", "/agent", '"max_steps": 5'),
    ],
)
def test_a_model_searches_only_if_it_and_the_prompt_allow(tmp_path, server, provider, path, limit):
    for number, (stage, is_on) in enumerate([(Echo(), 1), (Searching(), 0), (Searching(), 1)]):
        trial = Trial(tmp_path / str(number), 1, stage)
        trial.run(model_at(server.url, provider=provider, web_search=is_on))
        assert trial.statuses() == ["valid"]
    assert ["tools" in each.body for each in server.requests] == [False, False, True]
    assert server.requests[-1].path == f"/v1{path}"
    assert limit in json.dumps(server.requests[-1].body)
    assert [row["most"]["web_searches"] for row in trial.audit.rows("intents")] == [5]


def test_searches_are_planned_for_and_held_to_the_budget(tmp_path, server):
    price = {"input": 0, "output": 0, "web_search": 10}
    model = model_at(server.url, provider="openai", web_search=True, price=price)
    load = Workload(model, 20, 100, 100, searching_calls=20)
    assert load.cost_usd(model.price) == pytest.approx(0.2)
    assert load.cost_usd(model.price, at_the_caps=True) == pytest.approx(1)
    assert load.cost_usd(IN_TOKENS) > 10 * replace(load, searching_calls=0).cost_usd(IN_TOKENS)
    trial = Trial(tmp_path, 20, Searching())
    assert [stop.reason for stop in trial.run(model, budget_usd=0.105)] == ["budget"]
    assert trial.spend().most_usd == pytest.approx(0.06)  # a seventh could search five times
    assert price_of(ModelSettings(name="g", provider="xai", model="grok-4.3")).web_search == 5
    with pytest.raises(ValueError, match="its price needs web_search"):
        model_at(server.url, provider="openai", web_search=True, price={"input": 1, "output": 1})


def test_a_search_that_no_audit_would_use_is_refused(tmp_path):
    entry = '[[models]]\nname = "m"\nprovider = "xai"\nmodel = "grok"\nweb_search = true'
    with pytest.raises(BadInputError, match="acts only in a"):
        load_study(harness.write_study(tmp_path, SELECTION + entry))


def test_searching_makes_another_model_and_googles_terms_are_told():
    plain = ModelSettings(name="g", provider="gemini", model="gemini-3.5-flash", max_tokens=9000)
    searching = plain.model_copy(update={"web_search": True})
    assert plain.identity != searching.identity
    assert "web_search" not in plain.answer_settings()
    assert list(cautions(plain)) == []
    assert "Google's terms appear to forbid" in next(cautions(searching))


def test_perplexitys_agent_cites_its_results_by_number():
    text = "[1] Ada, On engines [2]\n[3] Bo, On herons, https://d.example/x_(y)."
    body = provider_replies.responses(text, "perplexity/sonar", 10, 10)
    pages = ["a.example", "b.example", "c.example", "d.example/x_(y)"]
    results = [{"id": n, "url": f"https://{p}", "title": p[0]} for n, p in enumerate(pages, 1)]
    body["output"][0] = {"type": "search_results", "queries": ["q"], "results": results}
    body["usage"] |= {
        "cost": {"total_cost": 0.0081},
        "tool_calls_details": {"search_web": {"invocation": 3}},
    }
    reply = decode("openai-responses", 200, json.dumps(body))
    assert reply.sources[0] == Source("https://b.example", "b", True)
    assert [s.title for s in reply.sources if s.is_cited] == ["b", "d"]
    assert [s.title for s in reply.sources if not s.is_cited] == ["a", "c"]
    assert (reply.usage.stated_usd, reply.usage.web_searches) == (0.0081, 3)
    failed = body | {"status": "failed", "error": {"message": "The model failed."}}
    assert decode("openai-responses", 200, json.dumps(failed)).reason == "server_error"


@pytest.mark.parametrize("value", ["Bearer ${GATE}", f"Bearer {SECRET}"])
def test_headers_are_sent_and_never_recorded(tmp_path, server, monkeypatch, value):
    monkeypatch.setenv("GATE", SECRET)
    echoed = provider_replies.chat("item-0", "m", 60, 2) | {"seen": SECRET}
    server.fault = in_turn(error(500, f"Who is {SECRET[:18]}?"), Canned(200, echoed))
    model = model_at(server.url, headers={"Authorization": value, "X-Team": "blue-team"})
    trial = Trial(tmp_path, 1)
    assert trial.run(model) == []
    sent = server.requests[0].headers
    assert (sent["authorization"], sent["x-team"]) == (f"Bearer {SECRET}", "blue-team")
    kept = repr(model) + "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))
    assert "Who is [key]?" in kept
    assert SECRET[:9] not in kept
    assert "blue-team" not in kept
    assert model.identity == model_at(server.url).identity


@pytest.mark.parametrize(("value", "words"), [("", "a value for"), ("a\nb", "one line of ASCII")])
def test_a_bad_variable_is_named_before_any_call(tmp_path, server, monkeypatch, value, words):
    monkeypatch.setenv("GATE", value)
    with pytest.raises(BadInputError, match=f"{words} .* GATE"):
        Trial(tmp_path, 1).run(model_at(server.url, headers={"X-Gate": "${GATE}"}))
    assert not server.requests


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        ({"X-Key": f"{SECRET}\r\nX-More: 1"}, "one line"),
        ({f"X-Key: {SECRET}": ""}, "name and value"),
        ({"X-Key": "$GATE"}, "write an environment variable as"),
        ({"Host": "a"}, "set by citeaudit"),
        ({"X-A": "1", "x-a": "2"}, "one name"),
    ],
)
def test_bad_headers_are_refused_without_repeating_them(headers, words):
    entry = {"name": "m", "provider": "openai", "model": "m", "headers": headers}
    with pytest.raises(BadInputError, match=words) as refusal:
        validated(ModelSettings, entry, "study.toml")
    assert SECRET not in str(refusal.value)
