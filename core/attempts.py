"""One request and what came back, as the raw store keeps it."""

from datetime import datetime
from typing import Any, Literal

from citeaudit.core.records import Record

Outcome = Literal["valid", "invalid", "failed"]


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
    http_status: int | None = None
    body: str = ""
    # As judged when it arrived. The warehouse reads `body` anew.
    outcome: Outcome
    reason: str | None = None
    is_final: bool = False  # a failure that asking again cannot mend
    model_version: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
