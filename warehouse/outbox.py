"""The history of a study's alerts, the messages that told of them, and each try to send one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import uuid4

from citeaudit.core.alerts import Alert
from citeaudit.core.records import Record, now
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.raw import RawStore

Event = Literal["raised", "acknowledged", "resolved", "superseded", "digest"]
_ABOUT = {"audit_id", "alert_id", "kind", "model_name", "message"}


class Notice(Record):
    """What happened to some alerts of one cause. If it is for sending, it is one message."""

    notice_id: str
    event: Event
    at: datetime | None  # format 1 did not say
    alerts: tuple[Alert, ...]
    note: str = ""
    is_for_sending: bool = False


class Delivery(Record):
    alert_id: str  # the notice's id, which in format 1 was that of its one alert
    target_id: str  # a hash; the address is a secret
    service: str
    at: datetime
    is_sent: bool
    completes: bool  # every target of the study had the message after this


@dataclass
class Episode:
    """An alert, from its raising to its end."""

    alert: Alert
    raised_at: datetime
    acknowledged_at: datetime | None = None
    note: str | None = None
    ended_at: datetime | None = None
    ending: Event | None = None

    @property
    def stands(self) -> bool:
        return self.alert.can_end and not self.ending


class Outbox:
    def __init__(self, outputs: Outputs) -> None:
        # A lost raw/ is not made anew, or a backup that is moved there would land inside it.
        was_published = outputs.warehouse.exists() or outputs.reports.exists()
        is_lost = was_published and not outputs.raw.exists()
        self.folder = RawStore(outputs.work if is_lost else outputs.raw).folder("alerts")

    def notices(self) -> list[Notice]:
        format_1 = (
            Notice(notice_id=a.alert_id, event="raised", at=None, alerts=(a,), is_for_sending=True)
            for a in self.folder.records("raised", Alert)
        )
        return [*format_1, *self.folder.records("notices", Notice)]

    def add(
        self, event: Event, alerts: Iterable[Alert], *, send: bool = False, note: str = ""
    ) -> None:
        if alerts := tuple(alerts):
            notice = Notice(
                notice_id=uuid4().hex,
                event=event,
                at=now(),
                alerts=alerts,
                note=note,
                is_for_sending=send,
            )
            self.folder.append("notices", notice)

    def episodes(self) -> list[Episode]:
        """Oldest first. An alert that comes back after its end begins another."""
        found, latest = [], {}
        for notice in self.notices():
            if notice.at is None or notice.event == "digest":
                continue
            for alert in notice.alerts:
                if notice.event == "raised":
                    latest[alert.alert_id] = Episode(alert, notice.at)
                    found.append(latest[alert.alert_id])
                elif (episode := latest.get(alert.alert_id)) and notice.event == "acknowledged":
                    episode.acknowledged_at, episode.note = notice.at, notice.note
                elif episode:
                    episode.ended_at, episode.ending = notice.at, notice.event
        return found

    def standing(self) -> dict[str, Episode]:
        """By id, the alerts whose cause is not known to have ended, acknowledged or not."""
        return {each.alert.alert_id: each for each in self.episodes() if each.stands}

    def deliveries(self) -> list[Delivery]:
        return list(self.folder.records("deliveries", Delivery))

    def waiting(self) -> list[Notice]:
        done = {each.alert_id for each in self.deliveries() if each.completes}
        return [
            each for each in self.notices() if each.is_for_sending and each.notice_id not in done
        ]

    def record(self, delivery: Delivery) -> None:
        self.folder.append("deliveries", delivery)

    def delivery_rows(self) -> Iterable[dict[str, Any]]:
        """The rows of `fct_alert_deliveries`, for each alert's latest raising."""
        raised = {each.notice_id: each.alerts for each in self.notices() if each.event == "raised"}
        tries: defaultdict[tuple[str, str], list[Delivery]] = defaultdict(list)
        for delivery in (each for each in self.deliveries() if each.alert_id in raised):
            own = tries[delivery.alert_id, delivery.target_id]
            own += [] if own and own[-1].is_sent else [delivery]
        # A hash of an address would let whoever gets an export guess the password in it.
        targets = list(dict.fromkeys(target_id for _, target_id in tries))
        rows = {
            (alert.alert_id, target_id): alert.model_dump(include=_ABOUT)
            | {
                "target_id": str(targets.index(target_id) + 1),
                "service": last.service,
                "tries": len(earlier) + 1,
                "sent_at": _naive(last.at) if last.is_sent else None,
            }
            for (notice_id, target_id), (*earlier, last) in tries.items()
            for alert in raised[notice_id]
        }
        return rows.values()

    def history_rows(self) -> Iterator[dict[str, Any]]:
        """The rows of `fct_alert_history`."""
        for each in self.episodes():
            times = {
                name: _naive(getattr(each, name))
                for name in ("raised_at", "acknowledged_at", "ended_at")
            }
            about = each.alert.model_dump(include={*_ABOUT, "severity"})
            yield about | times | {"note": each.note, "ending": each.ending}


def _naive(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=None)
