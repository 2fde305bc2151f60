"""One request and what came back, as the raw store keeps it."""

from datetime import datetime
from typing import Any, Literal

from citeaudit.core.providers.wire import Usage
from citeaudit.core.records import Record

Outcome = Literal["valid", "invalid", "failed"]


class Intent(Record):
    """Written before a request goes out, so that a crash cannot hide its cost."""

    attempt_id: str
    call_id: str
    model_name: str
    at: datetime
    settings_id: str
    most: Usage  # that it can use
    reserved_usd: float  # its worst case, at the price that was then known


class Attempt(Record):
    attempt_id: str
    call_id: str
    model_name: str
    sequence: int  # counts a call's attempts from 1, transport retries included
    started_at: datetime
    duration_s: float
    prompt_sha256: str
    protocol: str  # how `body` is to be read
    settings: dict[str, Any]  # the request without its prompt
    settings_id: str = ""  # a hash of the model's answer settings
    http_status: int | None = None
    body: str = ""
    transport_error: str | None = None  # why no whole reply came; `body` then has the details
    # As judged when it arrived. The warehouse reads `body` anew.
    outcome: Outcome
    reason: str | None = None
    is_final: bool = False  # a failure that asking again cannot mend
    model_version: str | None = None
    usage: Usage | None = None  # as the reply stated it. In format 1, only `body` has all of it.
