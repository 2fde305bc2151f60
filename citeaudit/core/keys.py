"""API keys: read from the environment, sent only where they belong, and never recorded."""

import os
import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import urlsplit

from citeaudit.core.errors import BadInputError
from citeaudit.core.providers.headers import VARIABLE, is_secret, is_sendable
from citeaudit.core.providers.options import looks_like_key
from citeaudit.core.study.models import ProviderSettings

HIDDEN = "[key]"  # in a model's `base_url`, it is also where the key goes
OPENALEX_KEY, SEMANTIC_SCHOLAR_KEY = "OPENALEX_API_KEY", "SEMANTIC_SCHOLAR_API_KEY"
_SERVICE_DOMAINS = {OPENALEX_KEY: "openalex.org", SEMANTIC_SCHOLAR_KEY: "semanticscholar.org"}

# Local servers take any word as a key, and an answer that holds that word must stay whole.
_SHORTEST_REAL_KEY = 12
_SHORTEST_HIDDEN = 4  # of a header's value; hiding a shorter one would garble an error's code
# So many characters of a key in a row count as part of it. An error has no answer to spoil.
_RUN, _RUN_IN_ERRORS = 16, 8
_MASKED_ECHO = re.compile(r"(?<![\w*-])([\w-]*+)(?:\*{2,}+|\.{3}|…)([\w-]*+)")


def key_variable(model: ProviderSettings) -> str | None:
    """The environment variable that holds the model's key; None if it is sent none.

    A provider's usual key goes to that provider alone, whatever `base_url` says.
    """
    if model.api_key_env:
        return model.api_key_env
    preset = model.preset
    domains = (urlsplit(preset.base_url or "").netloc, *preset.other_domains)
    names = preset.key_variables if _is_within(model.address, domains) else ()
    return next((name for name in names if os.environ.get(name)), names[0] if names else None)


def service_key(variable: str, url: str) -> str:
    """OpenAlex's or Semantic Scholar's key, or nothing if `url` is somebody else's machine."""
    is_local = re.match(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$)", url)
    return key_in(variable) if is_local or _is_within(url, [_SERVICE_DOMAINS[variable]]) else ""


def api_key(model: ProviderSettings) -> str | None:
    variable = key_variable(model)
    if variable is None:
        return None
    if not (key := key_in(variable)):
        raise BadInputError(f"{model.label} needs a key: set the environment variable {variable}.")
    return key


def expanded_headers(model: ProviderSettings) -> dict[str, str]:
    def value_of(found: re.Match[str]) -> str:
        value = os.environ.get(found[1], "").strip()
        if not value or not is_sendable(value):
            what = "one line of ASCII in" if value else "a value for"
            raise BadInputError(
                f"{model.label} has headers that need {what} the environment variable {found[1]}."
            )
        return value

    return {name: VARIABLE.sub(value_of, value) for name, value in model.headers.items()}


def header_secrets(model: ProviderSettings) -> list[str]:
    """What no record may repeat: the variables' values, and a credential that is written out."""
    secrets = []
    for name, value in model.headers.items():
        variables = VARIABLE.findall(value)
        secrets += [os.environ.get(variable, "").strip() for variable in variables]
        if not variables and (is_secret(name) or looks_like_key(value)):
            secrets.append(value)
    # A server may echo a token without the word before it, such as Bearer.
    words = [re.sub("^(?i:bearer|basic|token) +", "", secret) for secret in secrets]
    return [word for word in words if len(word) >= _SHORTEST_HIDDEN]


def without_secrets(text: str, secrets: Iterable[str], *, is_error: bool = True) -> str:
    """A header may hold plain words, so in an answer only the whole of a long one is hidden."""
    for secret in secrets:
        if is_error:
            text = without_key(text, secret)
        elif len(secret) >= _SHORTEST_REAL_KEY:
            text = _pattern(secret).sub(HIDDEN, text)
    return text


def key_in(variable: str) -> str:
    """Empty if the variable is not set."""
    key = os.environ.get(variable, "").strip()
    if re.search("[^!-~]|[\"']", key):
        raise BadInputError(
            f"The key in {variable} holds a space, a quotation mark "
            "or another character that keys do not have. Copy it again."
        )
    return key


def without_key(text: str, key: str | None, *, is_error: bool = True) -> str:
    """Hides the key, any long run of it and, in an error, what a masked echo leaves of it."""
    if not key or (len(key) < _SHORTEST_REAL_KEY and not is_error):
        return text
    text = _pattern(key).sub(HIDDEN, text)
    if len(key) < _SHORTEST_REAL_KEY:
        return text
    shortest = _RUN_IN_ERRORS if is_error else _RUN

    def unmasked(echo: re.Match[str]) -> str:
        is_key = len(echo[1] + echo[2]) >= 3 and key.startswith(echo[1]) and key.endswith(echo[2])
        return HIDDEN if is_key else echo[0]

    text = _MASKED_ECHO.sub(unmasked, text) if is_error else text
    for start in range(len(key) - shortest + 1):
        while key[start : (end := start + shortest)] in text:
            while end < len(key) and key[start : end + 1] in text:
                end += 1
            text = text.replace(key[start:end], HIDDEN)
    return text


def telltale_parts(models: Iterable[ProviderSettings]) -> dict[str, str]:
    """Pieces of the keys that a study uses, each with its variable. Any long run holds one."""
    variables = list(_SERVICE_DOMAINS)
    for model in models:
        variables += filter(None, [model.api_key_env, *model.preset.key_variables])
        credentials = (value for name, value in model.headers.items() if is_secret(name))
        variables += VARIABLE.findall(" ".join(credentials))
    return {
        key[start : start + _RUN]: variable
        for variable in variables
        if len(key := os.environ.get(variable, "").strip()) >= _SHORTEST_REAL_KEY
        for start in range(0, max(len(key) - _RUN, 0) + 1, _RUN // 4)
    }


def refuse_keys_in_addresses(settings: object, parts: Iterable[str], where: str) -> None:
    """Looks through all of a study file's settings. Its addresses are recorded and shown."""
    if isinstance(settings, dict | list):
        for inner in settings.values() if isinstance(settings, dict) else settings:
            refuse_keys_in_addresses(inner, parts, where)
    elif address := re.fullmatch(r"\s*(https?://[^/]+)(/.*)", str(settings), re.IGNORECASE):
        host, path = address.groups()
        if any(part in path for part in parts) or any(map(looks_like_key, path.split("/"))):
            raise BadInputError(
                f"{where}: the address at {host} holds a key, and addresses are recorded. In a "
                f"model's base_url, write {HIDDEN} in its place, and name its variable in "
                "api_key_env."
            )


def _is_within(url: str, domains: Iterable[str]) -> bool:
    hosts = "|".join(map(re.escape, domains))
    return bool(re.match(rf"https://([a-z0-9-]+\.)*({hosts})(:443)?(/|$)", url, re.IGNORECASE))


@cache
def _pattern(key: str) -> re.Pattern[str]:
    """Matches the key as it is, and as JSON, a URL or HTML may escape it, also twice over."""
    escaped = r"(?i:(?:\\+u00|%(?:25)*){code:02x}|&(?:amp;)*#?\w{{1,8}};)"
    return re.compile(
        "".join(
            c if c.isalnum() else rf"(?:\\*{re.escape(c)}|{escaped.format(code=ord(c))})"
            for c in key
        )
    )
