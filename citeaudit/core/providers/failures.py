"""Why a provider gave no answer, read from the status and body of its reply."""

import re
from typing import Any

from citeaudit.core.loose_json import at, count_at, list_at, text_at
from citeaudit.core.providers.wire import Failure

TRANSIENT = frozenset(
    {
        "server_error",
        "unreadable_reply",
        "reply_too_large",
        "unreachable",
        "connection_lost",
        "timeout",
        "function_error",
    }
)
PASSING = TRANSIENT | {"rate_limited"}  # waiting may mend these
# Caused by this one prompt, so that asking again is pointless.
PERMANENT = frozenset({"context_overflow", "content_blocked"})
# These would meet every call to the model.
FATAL = frozenset(
    {
        "quota",
        "key_rejected",
        "account_restricted",
        "model_not_found",
        "endpoint_retired",
        "redirected",
    }
)

_QUOTA = re.compile(
    r"insufficient_quota|spend_limit|credit_balance|credit balance is too low|Arrearage"
    r"|PerDay|per.day|insufficient.balance|billing_hard_limit|API usage limits"
    r"|used all available credits|exceeded its \w+ spending cap|credits are depleted",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (not valid|expired)|Incorrect API key", re.I)
_NO_MODEL = re.compile(r"model_not_found|model not (found|exist)|not a valid model", re.I)
_RETIRED = re.compile(r"is now the Agent API", re.IGNORECASE)
_NO_HOST = re.compile(r"No endpoints found that (can handle|support)", re.IGNORECASE)
_OVERFLOW = re.compile(
    r"context.(length|size|window|limit)|(prompt|input) is too long|maximum prompt length"
    r"|input token count|range of input length|request_too_large|too_many_prompt_tokens"
    r"|length of all messages",
    re.IGNORECASE,
)
_BLOCKED = re.compile(
    r"data_?inspection_?failed|content_filter|content_policy|content exists risk"
    r"|invalid_prompt|requires moderation",
    re.IGNORECASE,
)
_MAX_READ = 20_000  # characters of an error that are searched


def failure(status: int, body: str, data: Any) -> Failure:
    """`data` is the body as JSON, or None."""
    error = at(data, "error") or at(data, 0, "error") or at(data, "choices", 0, "error")
    said = text_at(error, "message") or text_at(error) or text_at(data, "message") or body
    message = f"HTTP {status}: {' '.join(said[:_MAX_READ].split())[:300]}"
    if status < 300:
        if not error:
            return Failure("unreadable_reply", message)
        # Gateways that have already sent 200 put the real status in the body.
        status = _status_of(error)
    return Failure(_reason(status, body[:_MAX_READ]), message, _retry_delay(error))


def _status_of(error: Any) -> int:
    code = str(count_at(error, "code") or at(error, "code") or at(error, "type"))
    if re.fullmatch("[45][0-9][0-9]", code):
        return int(code)
    if "rate_limit" in code or _QUOTA.search(code):
        return 429
    return 400 if _OVERFLOW.search(code) or _BLOCKED.search(code) else 500


def _reason(status: int, body: str) -> str:
    if status < 400:
        return "redirected"
    if status >= 500 or status in (408, 409):
        return "server_error"
    if status == 402 or _QUOTA.search(body):
        return "quota"
    if status == 429:
        # One request above the limit for a whole minute would wait for ever.
        return "request_rejected" if "Request too large" in body else "rate_limited"
    if _BLOCKED.search(body):
        return "content_blocked"
    if _RETIRED.search(body):
        return "endpoint_retired"
    if _NO_HOST.search(body):  # OpenRouter's 404 for a setting that no host of the model takes
        return "request_rejected"
    if status in (401, 403) or _BAD_KEY.search(body):
        return "key_rejected"
    if status in (404, 410) or _NO_MODEL.search(body):
        return "model_not_found"
    if status == 413 or _OVERFLOW.search(body):
        return "context_overflow"
    return "request_rejected"


def _retry_delay(error: Any) -> float | None:
    for detail in list_at(error, "details"):
        if delay := re.fullmatch(r"([0-9]+(\.[0-9]+)?)s", text_at(detail, "retryDelay") or ""):
            return float(delay[1])
    return None
