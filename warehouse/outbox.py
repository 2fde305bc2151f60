"""The alerts that were raised for sending, and each attempt to send one."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from citeaudit.core.alerts import Alert
from citeaudit.core.records import Record
from citeaudit.warehouse.raw import RawStore


class Delivery(Record):
    alert_id: str
    target_id: str  # a hash; the address is a secret
    service: str
    at: datetime
    is_sent: bool
    completes: bool  # every target of the study had the alert after this


class Outbox:
    def __init__(self, store: RawStore) -> None:
        self.folder = store.folder("alerts")

    def alerts(self) -> dict[str, Alert]:
        return {alert.alert_id: alert for alert in self.folder.records("raised", Alert)}

    def deliveries(self) -> list[Delivery]:
        return list(self.folder.records("deliveries", Delivery))

    def add(self, alerts: Iterable[Alert]) -> None:
        known = self.alerts()
        self.folder.append("raised", *(each for each in alerts if each.alert_id not in known))

    def waiting(self) -> list[Alert]:
        done = {each.alert_id for each in self.deliveries() if each.completes}
        return [alert for alert_id, alert in self.alerts().items() if alert_id not in done]

    def record(self, delivery: Delivery) -> None:
        self.folder.append("deliveries", delivery)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of `fct_alert_deliveries`."""
        alerts = self.alerts()
        tries: dict[tuple[str, str], list[Delivery]] = {}
        for delivery in self.deliveries():
            tries.setdefault((delivery.alert_id, delivery.target_id), []).append(delivery)
        # A hash of an address would let whoever gets an export guess the password in it.
        targets = list(dict.fromkeys(target_id for _, target_id in tries))
        for (alert_id, target_id), (*earlier, last) in tries.items():
            yield alerts[alert_id].model_dump(
                include={"audit_id", "kind", "model_name", "message"}
            ) | {
                "alert_id": alert_id,
                "target_id": str(targets.index(target_id) + 1),
                "service": last.service,
                "tries": len(earlier) + 1,
                "sent_at": last.at.replace(tzinfo=None) if last.is_sent else None,
            }
