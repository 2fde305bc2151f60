"""The pages that a searching model met, and which of them its answer cites."""

import re
from collections.abc import Iterable
from typing import Any

from citeaudit.core.loose_json import text_at
from citeaudit.core.providers.wire import Source

# At the start of a line, such a number labels an item of the answer's own list.
_LIST_LABEL = re.compile(r"^[ \t*#>-]*\[\d+\](?=\**[ \t.:]+\S)", re.MULTILINE)
_MARKER = re.compile(r"\[(?:web:)?(\d{1,4}(?:, ?\d{1,4})*)\]")
_LINK = re.compile(r"https?://(?:[^\s<>\"()\[\]]|\([^\s()]*\))+")
_TRACKING = re.compile(r"[?&]utm_source=openai$")  # added to a page once it is cited


def sources(cited: Iterable[Any], retrieved: Iterable[Any]) -> tuple[Source, ...]:
    """Each page once, the cited ones first. A page is its address, or an object that has one."""
    found: dict[str, Source] = {}
    for is_cited, pages in ((True, cited), (False, retrieved)):
        for page in pages:
            if url := _address(page):
                title = text_at(page, "title") or ""
                own = Source(url, None if title.isdigit() else title or None, is_cited)
                first = found.get(url, own)
                found[url] = Source(url, first.title or own.title, first.is_cited)
    return tuple(found.values())


def pointed_to(text: str, numbered: Iterable[tuple[object, Any]]) -> list[Any]:
    """The pages that a text links to or marks by number, for replies that say no more than that."""
    if not (pages := list(numbered)):
        return []
    markers = _MARKER.findall(_LIST_LABEL.sub("", text))
    numbers = {number.strip() for marker in markers for number in marker.split(",")}
    links = {_address(link.rstrip(".,;:*")).rstrip("/") for link in _LINK.findall(text)}
    return [page for n, page in pages if str(n) in numbers or _address(page).rstrip("/") in links]


def _address(page: Any) -> str:
    return _TRACKING.sub("", text_at(page) or text_at(page, "url") or text_at(page, "uri") or "")
