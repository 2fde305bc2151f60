"""What an audit has spent: its recorded requests and usage, at the best price now known."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from citeaudit.core.prices import price_of
from citeaudit.core.providers.protocols import decode
from citeaudit.core.providers.wire import Usage
from citeaudit.core.records import digest
from citeaudit.core.spend import Spend, is_unbilled, spend_on
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import damaged

_BYTES_PER_TOKEN = 5  # of ordinary prose, rounded up


class _Request(NamedTuple):
    model_name: str
    at: str
    settings_id: str | None
    most: dict[str, Any] | None  # format 1 has only `reserved_usd`, and that only if priced
    reserved_usd: float
    is_batch: bool = False


class Bill:
    """`current` holds settings that are newer than the audit's record, such as a mended price."""

    def __init__(self, audit: Audit, current: Iterable[ModelSettings] = ()) -> None:
        self._models = audit.models() | {model.name: model for model in current}
        self.by_request: dict[str, Spend] = {}
        self.by_model: defaultdict[str, Spend] = defaultdict(Spend)
        requests, usages = _sent(audit), {}
        for row in audit.rows("attempts"):
            if row["protocol"] == "offline":
                continue
            if is_unbilled(
                row["reason"] if row["outcome"] == "failed" else None, row["http_status"]
            ):
                requests.pop(row["attempt_id"], None)
            else:
                unrecorded = _Request(row["model_name"], row["started_at"], None, None, 0)
                requests.setdefault(row["attempt_id"], unrecorded)
                usages[row["attempt_id"]] = _usage(row)
        self._price(audit, requests, usages)

    def of_model(self, name: str) -> Spend | None:
        """None if its price is unknown."""
        return self.by_model[name] if price_of(self._models[name]) else None

    def _price(self, audit: Audit, requests: dict[str, _Request], usages: dict[str, Usage]) -> None:
        longest = max((usage.input_tokens or 0 for usage in usages.values()), default=0)
        billed = {
            (name, is_batch): model.model_copy(update={"batch": is_batch})
            for name, model in self._models.items()
            for is_batch in (False, True)
        }
        settings_ids = {name: digest(m.answer_settings()) for name, m in self._models.items()}
        dearest: defaultdict[str, float] = defaultdict(float)
        for attempt_id, request in requests.items():
            name, usage = request.model_name, usages.get(attempt_id, Usage())
            if name not in self._models:
                raise damaged(audit.path / "models")
            model = billed[name, request.is_batch]
            guessed = Usage((usage.input_tokens or longest) * _BYTES_PER_TOKEN, model.max_tokens)
            most = Usage(**request.most) if request.most else guessed
            spend = spend_on(model, datetime.fromisoformat(request.at), most, usage)
            dearest[name] = max(dearest[name], spend.certain_usd)
            if spend.unsure_requests:
                # Some providers bill beyond the token cap, and then experience is the guide. What
                # was reserved stands where the request went to other settings, or left no limits.
                is_known = request.most and request.settings_id == settings_ids[name]
                floor = max(dearest[name], 0 if is_known else request.reserved_usd)
                spend = replace(spend, unsure_usd=max(spend.unsure_usd, floor))
            self.by_request[attempt_id] = spend
            self.by_model[name] += spend


def _sent(audit: Audit) -> dict[str, _Request]:
    """By attempt. A provider did none of a batch job that was dropped."""
    requests = {
        row["attempt_id"]: _Request(
            row["model_name"],
            row["at"],
            row.get("settings_id"),
            row.get("most"),
            row["reserved_usd"],
        )
        for row in audit.rows("intents")
    }
    last_events = {event["job_id"]: event["event"] for event in audit.rows("batch_events")}
    for job in audit.rows("batch_jobs"):
        about = job["model_name"], job["at"], job["settings_id"]
        for row in job["rows"]:
            requests[row["attempt_id"]] = _Request(
                *about, row.get("most"), row["reserved_usd"], True
            )
            if last_events.get(job["job_id"]) == "dropped":
                del requests[row["attempt_id"]]
    return requests


def _usage(attempt: dict[str, Any]) -> Usage:
    if "usage" in attempt or attempt["outcome"] == "failed":
        return Usage(**attempt.get("usage") or {})
    reply = decode(attempt["protocol"], attempt["http_status"], attempt["body"])
    return getattr(reply, "usage", Usage())
