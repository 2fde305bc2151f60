"""Reads JSON from a server, in which any part may be missing or of the wrong type."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

# Each escape in turn, so that neither a whole pair nor an escaped backslash is taken for a half.
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE)


def parsed(text: str | bytes) -> Any:
    """The JSON value, or None. Half an emoji, as a cut token leaves it, is read as U+FFFD."""
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    if isinstance(text, str):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(_ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], text))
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
