"""A model's `options`: further request fields, which may not replace ours or hold a key."""

import json
import re
from collections.abc import Iterator
from typing import Any

# Fields that we set, or that would change what is asked or the shape of the reply.
_OURS = {
    ("model",): "set `model`",
    ("temperature",): "set `temperature`",
    ("maxtokens", "maxcompletiontokens", "maxoutputtokens", "npredict"): "set `max_tokens`",
    ("format", "responseformat", "responsemimetype"): "set `structured`",
    ("responseschema", "responsejsonschema"): "set `structured`",
    ("requireparameters",): "no setting may be dropped",
    ("messages", "contents", "input"): "the prompt comes from the study's template",
    ("tools", "maxtoolcalls", "preset"): "the experiment decides on tools",
    ("n", "candidatecount"): "a call has one answer",
    ("stream", "background"): "replies are read whole",
}
_SHARED_TABLES = ("generationconfig", "outputconfig", "text", "provider")
_SECRET_NAME = re.compile(r"(apikey|secret|password|authorization|(access|auth|api)token)$")
_SECRET_NAMES = ("key", "token", "headers", "extraheaders")
_SECRET_VALUE = re.compile(r"(sk-|xai-|AIza|Bearer )[\w.-]{16,}")


def looks_like_key(text: str) -> bool:
    return _SECRET_VALUE.match(text) is not None


def check_options(options: dict[str, Any], *, are_sent: bool = True) -> None:
    """A function's options join no request, and so may have any names."""
    try:
        json.dumps(options, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("options must be JSON values; put dates in quotes") from None
    for path, value in _entries(options):
        *tables, name = (re.sub("[_-]", "", part).lower() for part in path)
        written = ".".join(("options", *path))
        is_secret = name in _SECRET_NAMES or _SECRET_NAME.search(name)
        if is_secret or (isinstance(value, str) and looks_like_key(value)):
            raise ValueError(
                f"{written} looks like a key, and options are recorded; "
                "put the key in an environment variable and name that in `api_key_env`"
            )
        if not are_sent:
            continue
        for ours, why in _OURS.items():
            if name in ours and all(table in _SHARED_TABLES for table in tables):
                raise ValueError(f"{written} is not allowed: {why}")
        if not tables and name in _SHARED_TABLES and not isinstance(value, dict):
            raise ValueError(f"{written} must be a table")


def merged(base: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Both tables' fields, with tables of the same name joined."""
    result = dict(base)
    for name, value in extra.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        result[name] = merged(base[name], value) if both_tables else value
    return result


def _entries(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, str(name)), inner
            yield from _entries(inner, (*path, str(name)))
