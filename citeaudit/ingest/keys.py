"""API keys: read from the environment, and kept out of whatever is recorded."""

import os
import re
from functools import cache

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.models import ProviderSettings

# Local servers take any word as a key, and an answer that holds that word must stay whole.
SHORTEST_REAL_KEY = 12


def key_variable(model: ProviderSettings) -> str | None:
    """The environment variable that holds the model's key; None if it needs none."""
    names = (model.api_key_env,) if model.api_key_env else model.preset.key_variables
    return next((name for name in names if os.environ.get(name)), names[0] if names else None)


def api_key(model: ProviderSettings) -> str | None:
    variable = key_variable(model)
    if variable is None:
        return None
    if not (key := key_in(variable)):
        raise BadInputError(f"{model.label} needs a key: set the environment variable {variable}.")
    return key


def key_in(variable: str) -> str:
    """Empty if the variable is not set."""
    key = os.environ.get(variable, "").strip()
    if re.search("[^!-~]|[\"']", key):
        raise BadInputError(
            f"The key in {variable} holds a space, a quotation mark "
            "or another character that keys do not have. Copy it again."
        )
    return key


def without_key(text: str, key: str | None) -> str:
    return _pattern(key).sub("[key]", text) if key else text


@cache
def _pattern(key: str) -> re.Pattern[str]:
    """Matches the key as it is, and as JSON or a URL may escape it."""
    return re.compile(
        "".join(
            c if c.isalnum() else rf"(?:\\*{re.escape(c)}|(?i:(?:\\+u00|%){ord(c):02x}))"
            for c in key
        )
    )
