"""The rerankers' protocol: a query and documents go in, and a score for each comes out."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import orjson

from citeaudit.core.errors import BadInputError
from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.charges import stated_usd
from citeaudit.core.providers.wire import Reply, Request, Usage
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings


def request(model: ModelSettings, prompt: Prompt) -> Request:
    """A cue that is cut off would pass for one that is ignored, so no server may cut, if told."""
    if "candidates" not in prompt.given:
        raise BadInputError(f"{model.label} only ranks candidates, and this task has none.")
    query, texts = prompt.given["query"], [each["text"] for each in prompt.given["candidates"]]
    if not model.model:  # text-embeddings-inference serves one model, and has a form of its own
        return Request("rerank", "/rerank", {"truncate": False}, {"query": query, "texts": texts})
    settings: dict[str, Any] = {"model": model.model}
    if urlsplit(model.address).hostname == "api.voyageai.com":
        settings["truncation"] = False
    return Request("rerank", "/rerank", settings, {"query": query, "documents": texts})


def reply(data: Any) -> Reply | None:
    results = list_at(data) or list_at(data, "results") or list_at(data, "data")
    scores = {}
    for result in results:
        place, score = count_at(result, "index"), at(result, "relevance_score")
        score = at(result, "score") if score is None else score
        if place is None or place in scores or type(score) not in (int, float):
            return None
        scores[place] = float(score)
    usage = at(data, "usage")
    used = Usage(
        input_tokens=count_at(usage, "total_tokens"),
        output_tokens=0,
        web_searches=count_at(data, "meta", "billed_units", "search_units") or 0,
        stated_usd=stated_usd(usage),
    )
    return Reply("", "finished", text_at(data, "model"), used, scores=scores) if scores else None


def choice(scores: Mapping[int, float], prompt: Prompt) -> str:
    """The best candidates' ids, as a model would write them. Ties keep the reply's order."""
    best = sorted(scores, key=lambda place: -scores[place])[: prompt.given["count"]]
    return orjson.dumps([at(prompt.given["candidates"], place, "id") for place in best]).decode()
