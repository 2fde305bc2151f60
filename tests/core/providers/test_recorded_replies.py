"""Search and rerank replies that other projects recorded from the real services."""

import gzip
import json
from collections import Counter

import pytest

from citeaudit.core.providers.protocols import decode
from citeaudit.core.providers.rerank import choice
from citeaudit.core.stages import Prompt
from tests.data import real_data

PROTOCOLS = {
    "chat": "openai-chat",
    "responses": "openai-responses",
    "messages": "anthropic",
    "generate_content": "gemini",
    "rerank": "rerank",
}


def recorded(tag, provider=None):
    with gzip.open(real_data("provider-exchanges/exchanges.jsonl.gz")) as lines:
        exchanges = [e for e in map(json.loads, lines) if tag in e["tags"] and not e["stream"]]
    return [
        (each, decode(PROTOCOLS[each["api"]], each["status"], json.dumps(each["response"])))
        for each in exchanges
        if provider in (None, each["provider"])
    ]


def objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from objects(inner)


def known_urls(response):
    """As the data's own notes count them: wherever they stand, repeats included."""
    urls = list(response.get("citations", []))
    for each in objects(response):
        if each.get("type") in ("url_citation", "web_search_result_location"):
            urls.append(each.get("url_citation", each)["url"])
        urls += [chunk["web"]["uri"] for chunk in each.get("groundingChunks", [])]
    return [url.removesuffix("?utm_source=openai") for url in urls]


@pytest.mark.parametrize(
    ("provider", "replies", "count", "are_all_cited"),
    [
        ("perplexity", 13, 100, False),
        ("anthropic", 8, 41, True),
        ("gemini", 11, 37, False),
        ("openrouter", 3, 16, False),
        ("openai", 12, 13, True),
        ("xai", 2, 4, True),
        ("groq", 2, 0, True),
        ("deepseek", 1, 0, True),
    ],
)
def test_every_search_reply_gives_its_known_sources(provider, replies, count, are_all_cited):
    found = recorded("web_search", provider)
    assert (len(found), sum(len(known_urls(e["response"])) for e, _ in found)) == (replies, count)
    for exchange, reply in found:
        urls = [source.url for source in reply.sources]
        assert len(urls) == len(set(urls))
        kept = {source.url for source in reply.sources if source.is_cited or not are_all_cited}
        assert kept == set(known_urls(exchange["response"]))


def test_what_was_only_retrieved_is_kept_apart():
    def cited_places(exchange, reply):
        cited = {source.url for source in reply.sources if source.is_cited}
        return [n for n, url in enumerate(known_urls(exchange["response"]), 1) if url in cited]

    sonar = [cited_places(*each) for each in recorded("web_search", "perplexity")]
    assert (sonar[0], sonar[2], sonar[-1]) == ([1, 2, 4, 5], [3], [])  # as the texts mark them
    # It calls five results citations, and the answer is the address of the first.
    assert cited_places(*recorded("web_search", "openrouter")[0]) == [1]
    for exchange, reply in [*recorded("web_search", "anthropic"), *recorded("web_search", "xai")]:
        kinds = ("web_search_result", "url")
        met = {each["url"] for each in objects(exchange["response"]) if each.get("type") in kinds}
        assert met <= {source.url for source in reply.sources}
    assert Counter(s.is_cited for _, r in recorded("web_search", "xai") for s in r.sources)[False]


def test_stated_costs_are_read():
    first = {p: recorded("web_search", p)[0][1].usage for p in ("xai", "openrouter", "perplexity")}
    costs = {provider: usage.stated_usd for provider, usage in first.items()}
    assert costs == {"xai": 0.01607085, "openrouter": 0.007637029, "perplexity": 0.00507}
    assert first["xai"].web_searches == 2


def test_every_rerank_reply_gives_its_known_scores():
    found = recorded("rerank")
    assert len(found) == 10
    for exchange, reply in found:
        known = [each for each in objects(exchange["response"]) if "relevance_score" in each]
        assert reply.scores == {each["index"]: each["relevance_score"] for each in known}
        shown = [{"id": text} for text in exchange["request"]["documents"]]
        prompt = Prompt("selection", "", {}, given={"count": 1, "candidates": shown})
        assert json.loads(choice(reply.scores, prompt)) == [shown[known[0]["index"]]["id"]]
