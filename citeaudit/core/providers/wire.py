"""The values that all protocols have in common."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

MAX_SEARCHES = 5  # for one answer, where the provider takes a limit

Ending = str  # finished, truncated, paused, refused, or ended_ and the provider's own word


@dataclass(frozen=True)
class Request:
    protocol: str
    path: str  # below the base URL
    settings: dict[str, Any]
    content: dict[str, Any]  # the fields that hold the prompt
    may_search: bool = False

    @property
    def body(self) -> dict[str, Any]:
        return self.settings | self.content


@dataclass(frozen=True)
class Usage:
    """Tokens as billed: input includes both cache counts, and output includes reasoning."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    web_searches: int = 0
    stated_usd: float | None = None  # what the provider says that it charged


@dataclass(frozen=True)
class Source:
    url: str
    title: str | None
    is_cited: bool  # otherwise the search only retrieved it


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Ending = "finished"
    model_version: str | None = None
    usage: Usage = Usage()
    sources: tuple[Source, ...] = ()
    scores: Mapping[int, float] | None = None  # a reranker's, by the candidate's place from 0


@dataclass(frozen=True)
class Failure:
    reason: str
    message: str
    retry_after_s: float | None = None


def ending(stated: str | None, known: Mapping[str, Ending]) -> Ending:
    """An ending that we do not know is no finished answer. Some local servers state none."""
    if not stated:
        return "finished"
    return known.get(stated.lower()) or f"ended_{re.sub('[^a-z0-9]+', '_', stated[:40].lower())}"


def total(*counts: int | None) -> int | None:
    """The sum of the known counts; None if there is none."""
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
