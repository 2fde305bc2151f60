"""A provider's list of models or of batch jobs, page by page."""

from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlencode

from citeaudit.core.loose_json import at, list_at, parsed, text_at
from citeaudit.ingest.calls.endpoint import Endpoint, unreadable

MAX_PAGES = 1000

_PAGING = {
    "openai-chat": ("limit", "after"),
    "anthropic": ("limit", "after_id"),
    "gemini": ("pageSize", "pageToken"),
}


async def entries(
    endpoint: Endpoint, protocol: str, path: str, page_size: int | None = None
) -> AsyncIterator[Any]:
    """Raises a RequestError rather than end early: what is absent from a list is acted on."""
    size, cursor = _PAGING[protocol]
    query: dict[str, str | int] = {size: page_size} if page_size else {}
    for _ in range(MAX_PAGES):
        page = parsed(await endpoint.fetch(f"{path}?{urlencode(query)}" if query else path))
        if protocol == "gemini":  # which leaves an empty list out
            is_list = isinstance(page, dict) and "error" not in page
            found = list_at(page, "models") or list_at(page, "operations")
            following = text_at(page, "nextPageToken")
        else:
            found = page if isinstance(page, list) else at(page, "data")
            following = text_at(found, -1, "id") if at(page, "has_more") else None
            is_list = isinstance(found, list) and bool(following or not at(page, "has_more"))
        if not is_list or (following and following == query.get(cursor)):
            break
        for entry in found:
            yield entry
        if not following:
            return
        query[cursor] = following
    raise unreadable("a whole list")
