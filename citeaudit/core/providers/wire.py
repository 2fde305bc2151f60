"""The values that all protocols have in common."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import orjson

MAX_SEARCHES = 5  # for one answer, where the provider takes a limit

Ending = Literal["finished", "truncated", "paused", "refused"]


@dataclass(frozen=True)
class Request:
    protocol: str
    path: str  # below the base URL
    settings: dict[str, Any]
    content: dict[str, Any]  # the fields that hold the prompt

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


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Ending = "finished"
    model_version: str | None = None
    usage: Usage = Usage()


@dataclass(frozen=True)
class Failure:
    reason: str
    message: str
    retry_after_s: float | None = None


def parsed(text: str) -> Any:
    """The JSON value, or None."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def at(value: Any, *path: str | int) -> Any:
    """What lies at this path in a JSON value, or None."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def text_at(value: Any, *path: str | int) -> str | None:
    found = at(value, *path)
    return found if isinstance(found, str) else None


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def count_at(value: Any, *path: str | int) -> int | None:
    found = at(value, *path)
    return int(found) if type(found) in (int, float) and 0 <= found < 2**31 else None


def time_at(value: Any, *path: str | int) -> datetime | None:
    """From Unix seconds, or an ISO date or time."""
    found = at(value, *path)
    try:
        if not isinstance(found, str):
            return datetime.fromtimestamp(found, UTC)
        moment = datetime.fromisoformat(found)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def total(*counts: int | None) -> int | None:
    """The sum of the known counts; None if there is none."""
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
