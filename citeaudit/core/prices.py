"""What calls cost: the study's own price, or the list that ships with genai-prices."""

import math
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import genai_prices

from citeaudit.core.providers.wire import MAX_SEARCHES, Usage
from citeaudit.core.records import now
from citeaudit.core.study.models import ModelSettings, Price

FREE = Price(input=0, output=0)
IN_TOKENS = Price(input=1e6, output=1e6)  # at this price, a cost is a count of tokens
_TOKENS_PER_SEARCH = 30_000  # an allowance: no provider bounds the pages that a search reads
_USUAL_TOKENS_PER_SEARCH = 10_000
_BYTES_PER_TOKEN = 4
_FRAMING_TOKENS = 256  # what a provider wraps round the prompt
_MOST_RERANK_SEARCHES = 3  # Cohere counts a hundred passages of 500 tokens as one


def estimate_tokens(text: str) -> int:
    """A rule of thumb, for plans and for pacing. The budget does not rest on it."""
    return math.ceil(len(text.encode()) / _BYTES_PER_TOKEN)


def price_of(model: ModelSettings) -> Price | None:
    """The price now of a prompt of ordinary length; None if it is unknown."""
    is_free = not model.is_networked or (model.provider == "ollama" and _is_on_this_machine(model))
    return _billed(model, now(), input_tokens=0) or (FREE if is_free else None)


def may_cost_money(model: ModelSettings) -> bool:
    price = price_of(model)
    if price is None:
        return not _is_on_this_machine(model)
    return price.input + price.output + price.web_search > 0


def cost_usd(model: ModelSettings, usage: Usage, at: datetime) -> float | None:
    """None if the price is unknown, or a paid reply does not say what it used."""
    price = _billed(model, at, usage.input_tokens or 0) or price_of(model)
    if price is None:
        return None
    if usage.input_tokens is None or usage.output_tokens is None:
        return 0.0 if price == FREE else None
    cached, cache_written = usage.cached_tokens or 0, usage.cache_write_tokens or 0
    per_million = (
        max(usage.input_tokens - cached - cache_written, 0) * price.input
        + cached * (price.input if price.cached_input is None else price.cached_input)
        + cache_written * (price.input if price.cache_write is None else price.cache_write)
        + usage.output_tokens * price.output
    )
    return per_million / 1e6 + usage.web_searches * price.web_search / 1e3


def most_usage(model: ModelSettings, request_bytes: int, web_search: bool) -> Usage:
    """The most that a request can use, since no token is shorter than a byte."""
    if model.is_reranker:  # it is billed for the query with each document, or by the search
        return Usage(2 * request_bytes, 0, web_searches=_MOST_RERANK_SEARCHES)
    searches = MAX_SEARCHES if web_search else 0
    tokens = request_bytes + _FRAMING_TOKENS + searches * _TOKENS_PER_SEARCH
    return Usage(tokens, model.max_tokens, web_searches=searches)


def foreseen_usd(
    model: ModelSettings, price: Price, read: float, written: float, searched: float, is_most: bool
) -> float:
    """Of one call, from its prompt's and a bare answer's tokens and the chance that it searches."""
    if model.is_reranker:
        most = most_usage(model, round(read * _BYTES_PER_TOKEN), False)
        searches = float(most.web_searches if is_most else 1)
        read, written = (most.input_tokens or 0) if is_most else read, 0
    else:
        searches = searched * (MAX_SEARCHES if is_most else 1)
        read += searches * (_TOKENS_PER_SEARCH if is_most else _USUAL_TOKENS_PER_SEARCH)
        written = model.max_tokens if is_most else written
    return (read * price.input + written * price.output) / 1e6 + searches * price.web_search / 1e3


def worst_case_usd(model: ModelSettings, most: Usage, at: datetime) -> float:
    """0 if the price is unknown."""
    # Some lists have peak hours, and a call may run into one.
    moments = (at, at + timedelta(seconds=min(model.timeout_s, 3600)))
    read, written = most.input_tokens or 0, most.output_tokens or 0
    return max(
        read * max(price.input, price.cached_input or 0, price.cache_write or 0) / 1e6
        + written * price.output / 1e6
        + most.web_searches * price.web_search / 1e3
        for price in (_billed(model, moment, read) or FREE for moment in moments)
    )


def _is_on_this_machine(model: ModelSettings) -> bool:
    return urlsplit(model.address).hostname in ("localhost", "127.0.0.1", "::1")


def _billed(model: ModelSettings, at: datetime, input_tokens: int) -> Price | None:
    price = model.price or _listed(model, at, input_tokens)
    if price is None or not model.batch or price == IN_TOKENS:
        return price
    # A batch halves the price of tokens, but not of searches, nor of Gemini's cached tokens.
    whole = {"web_search", "cached_input"} if model.provider == "gemini" else {"web_search"}
    rates = price.model_dump(exclude=whole, exclude_none=True)
    return price.model_copy(update={name: rate / 2 for name, rate in rates.items()})


def _listed(model: ModelSettings, at: datetime, input_tokens: int) -> Price | None:
    if model.preset.price_list is None:
        return None
    minute = at.replace(second=0, microsecond=0)
    name = model.model.removeprefix("models/")
    tiers = _tiers(model.preset.price_list, name, minute, model.preset.search_fee)
    return next((price for start, price in tiers if input_tokens > start), None)


@lru_cache(maxsize=256)
def _tiers(price_list: str, model: str, at: datetime, search_fee: float) -> list[tuple[int, Price]]:
    """The price for prompts above each length, longest first."""
    try:
        rates = genai_prices.calc_price(
            genai_prices.Usage(), model, provider_id=price_list, genai_request_timestamp=at
        ).model_price
    except LookupError:
        return []
    fields = {
        "input": rates.input_mtok or 0,
        "output": rates.output_mtok or 0,
        "cached_input": rates.cache_read_mtok,
        "cache_write": rates.cache_write_mtok,
        "web_search": rates.web_searches_kcount or search_fee,
    }
    starts = {tier.start for rate in fields.values() for tier in getattr(rate, "tiers", ())}
    return [
        (start, Price.model_validate({name: _above(rate, start) for name, rate in fields.items()}))
        for start in sorted({-1, *starts}, reverse=True)
    ]


def _above(rate: Any, tokens: int) -> Any:
    if not isinstance(rate, genai_prices.types.TieredPrices):
        return rate
    return next((tier.price for tier in reversed(rate.tiers) if tier.start <= tokens), rate.base)
