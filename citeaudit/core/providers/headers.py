"""A model's `headers`. Their values are never recorded, and no message repeats one."""

import re

VARIABLE = re.compile(r"\$\{(\w+)\}")

_NAME = re.compile(r"[A-Za-z0-9_-]{1,100}")
_SECRET_NAME = re.compile("auth|key|token|secret|password|cookie|signature", re.IGNORECASE)
_OURS = ("host", "content-length", "content-type", "transfer-encoding", "accept-encoding")
_LONGEST = 16_000  # characters of a value; servers take less


def check_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not _NAME.fullmatch(name):
            raise ValueError('write each header as its name and value: { "X-Team" = "${TEAM}" }')
        if name.lower() in _OURS:
            raise ValueError(f"{name} is set by citeaudit; remove it")
        if not is_sendable(value):
            raise ValueError(f"{name} takes one line of up to {_LONGEST:,} ASCII characters")
        if re.search(r"\$(\{|[A-Z][A-Z_]{2})", VARIABLE.sub("", value)):
            raise ValueError(f"in {name}, write an environment variable as ${{NAME}}")
    if len(lowered := {name.lower(): value for name, value in headers.items()}) < len(headers):
        raise ValueError("two headers have one name")
    return lowered


def is_sendable(value: str) -> bool:
    return value.isascii() and value.isprintable() and len(value) <= _LONGEST


def is_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None
