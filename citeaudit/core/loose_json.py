"""Reads JSON from a server, in which any part may be missing or of the wrong type."""

from datetime import UTC, datetime
from typing import Any

import orjson


def parsed(text: str | bytes) -> Any:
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
