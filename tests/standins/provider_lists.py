"""Lists as each provider pages them. The key's header tells which provider is meant."""

from datetime import UTC, datetime

PAGE_SIZE = 3  # whatever is asked for, so that every test pages


def dialect(request):
    if "x-goog-api-key" in request.headers:
        return "gemini"
    return "anthropic" if "anthropic-version" in request.headers else "openai"


def stamp(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def page(request, entries, gemini_field):
    if dialect(request) == "gemini":
        start = int(request.query.get("pageToken", 0))
        more = {"nextPageToken": str(start + PAGE_SIZE)} if entries[start + PAGE_SIZE :] else {}
        return ({gemini_field: entries[start : start + PAGE_SIZE]} if entries else {}) | more
    after = request.query.get("after_id" if dialect(request) == "anthropic" else "after")
    start = [entry["id"] for entry in entries].index(after) + 1 if after else 0
    shown = entries[start : start + PAGE_SIZE]
    return {
        "object": "list",
        "data": shown,
        "has_more": bool(entries[start + PAGE_SIZE :]),
        "first_id": shown[0]["id"] if shown else None,
        "last_id": shown[-1]["id"] if shown else None,
    }


def models(request, listed):
    """`listed` is oldest first, and holds ids, or entries with an `id` and further fields."""
    entries = [
        _model(dialect(request), {"id": each} if isinstance(each, str) else each, day)
        for day, each in enumerate(listed)
    ]
    if dialect(request) == "openai":
        return {"object": "list", "data": entries}
    return page(request, entries[::-1], "models")


def _model(provider, entry, day):
    created = 1_790_000_000 + day * 86_400
    if provider == "gemini":
        name = f"models/{entry['id']}"
        rest = {field: value for field, value in entry.items() if field != "id"}
        return {"name": name, "supportedGenerationMethods": ["generateContent"]} | rest
    if provider == "anthropic":
        fixed = {"type": "model", "display_name": entry["id"], "lifecycle": "active"}
        return fixed | {"created_at": stamp(created)} | entry
    return {"object": "model", "owned_by": "system", "created": created} | entry
