"""The kinds of value that several sections of the study file take."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from citeaudit.core.study.section import NAME_PATTERN

# Only spellings that mean the same day in every country.
_DAY_FORMATS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def _name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError("a name is a letter or digit, then up to 79 more of them or of . _ + -")
    return name


def _term(term: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_]{0,39}", term):
        raise ValueError(f"'{term[:40]}' must be a letter, then up to 39 letters, digits or _")
    return term


def _path(path: str) -> str:
    if re.search("[\x00-\x1f]", path):
        raise ValueError("a backslash between double quotes is an escape; write the path with /")
    return path


def _address(url: str) -> str:
    if re.search("[@?#]", url):
        raise ValueError(
            "an address is recorded, so it may hold no user name, password or query; "
            "keys are read from environment variables (a model's from that in `api_key_env`)"
        )
    with suppress(ValueError):  # whose message would repeat part of the address
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if is_web and not re.search(r"[^!-~]|[{}<>]", url):
            return url
    raise ValueError("this must be an address such as http://localhost:8000/v1")


def _day(written: object) -> object:
    if isinstance(written, date):
        return written
    for spelling in _DAY_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(re.sub("[-/.,]", " ", str(written)).strip(), spelling).date()
    raise ValueError("write the date as year, month and day, such as 2026-02-01")


T = TypeVar("T")

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
# A single value may stand for a list of one.
Listed = Annotated[tuple[T, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Name = Annotated[str, AfterValidator(_name)]
Term = Annotated[str, AnyCase, AfterValidator(_term)]  # becomes an `arm` or `term` in the marts
UserPath = Annotated[str, Field(min_length=1, max_length=4000), AfterValidator(_path)]
BaseUrl = Annotated[str, AfterValidator(_address)]
Day = Annotated[date, BeforeValidator(_day)]


def paths_in(section: BaseModel) -> Iterator[str]:
    """The files and folders that its settings name, as the user wrote them."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, BaseModel):
            yield from paths_in(value)
        elif UserPath in get_args(field.annotation) and value not in (None, "api"):
            yield value
