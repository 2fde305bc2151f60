"""Whom a study tells, and what its messages say."""

import re
import socket
import tomllib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from citeaudit.core.alerts import Alert, Message, naming_study
from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import now
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.core.study.operation import AlertSettings
from citeaudit.core.study.section import validated
from citeaudit.core.study.syntax import read_toml
from citeaudit.core.user_text import read_text
from citeaudit.pipeline import log
from citeaudit.warehouse.outbox import Delivery, Notice, Outbox

if TYPE_CHECKING:  # Apprise is slow to import, and `status` sends nothing
    from citeaudit.ingest.notifications import Heartbeat, Target

_ALERTS_SECTION = re.compile(r"^\s*\[alerts\].*?(?=^\s*\[|\Z)", re.MULTILINE | re.DOTALL)
_TYPES = {"critical": "failure", "warning": "warning", "info": "info"}


class Notifier:
    """Reads each key of `[alerts]` by itself, so that a fault elsewhere can still be told."""

    def __init__(self, study: Path) -> None:
        self._file = study_file(study)
        try:
            data = read_toml(self._file)
        except CiteauditError:
            data = tomllib.loads("".join(_ALERTS_SECTION.findall(read_text(self._file))))
        self._name, self._settings = str(data.get("name", "study")), data.get("alerts", {})
        self.outputs = Outputs(self._file.parent)
        self.outbox = Outbox(self.outputs)

    def check(self) -> None:
        """Refuse an address that could never be reached."""
        _ = self.targets("notify"), self.targets("digest"), self.heartbeat

    def targets(self, key: str) -> list["Target"]:
        from citeaudit.ingest.notifications import Target

        given = validated(
            AlertSettings, {key: self._settings.get(key, ())}, f"{self._file}: alerts"
        )
        return [Target(f"alerts.{key} #{n}", url) for n, url in enumerate(getattr(given, key), 1)]

    def has(self, key: str) -> bool:
        return bool(self._settings.get(key))

    @cached_property
    def heartbeat(self) -> "Heartbeat | None":
        from citeaudit.ingest.notifications import Heartbeat

        return Heartbeat(str(self._settings["heartbeat"])) if self.has("heartbeat") else None

    def ping(self, signal: str = "") -> None:
        if self.heartbeat and not self.heartbeat.ping(signal):
            log.info("The heartbeat could not be pinged.")

    def waiting(self) -> list[Notice]:
        return [notice for notice in self.outbox.waiting() if self.has(_audience(notice))]

    def deliver(self) -> None:
        """Each message goes once to each target.

        One that has failed in this run is spared its backlog. It is still offered each new message,
        or one that it will never take would hold up all the rest.
        """
        deliveries = self.outbox.deliveries()
        tried = {(each.alert_id, each.target_id) for each in deliveries}
        sent = {(each.alert_id, each.target_id) for each in deliveries if each.is_sent}
        down: dict[str, str] = {}
        for notice in self.waiting():
            targets, message = self.targets(_audience(notice)), self.message(notice)
            missing = len(targets)
            for target in targets:
                key = notice.notice_id, target.target_id
                has_it, is_spared = key in sent, key in tried and target.target_id in down
                is_sent = has_it or (not is_spared and target.send(message))
                missing -= is_sent
                if not is_sent:
                    down[target.target_id] = target.service
                if not has_it or not missing:  # the last record says that nothing more is owed
                    delivery = Delivery(
                        alert_id=notice.notice_id,
                        target_id=target.target_id,
                        service=target.service,
                        at=now(),
                        is_sent=is_sent,
                        completes=not missing,
                    )
                    self.outbox.record(delivery)
        for service in down.values():
            log.info(f"A message could not be sent to {service}. The next run tries again.")

    def message(self, notice: Notice) -> Message:
        first, is_resolved = notice.alerts[0], notice.event == "resolved"
        models = sorted({alert.model_name for alert in notice.alerts} - {"all"})
        kinds = list(dict.fromkeys(alert.kind for alert in notice.alerts))
        about = f"{' and '.join(kinds)} ({', '.join(models)})".removesuffix(" ()")
        title = f"citeaudit: {self._name}, {first.audit_id}: {'resolved, ' * is_resolved}{about}"
        fields = {
            "event": notice.event,
            "severity": "info" if is_resolved else first.severity,
            "study": self._name,
            "host": socket.gethostname(),
            "folder": str(self.outputs.folder),
            "audit_id": first.audit_id,
            "kinds": kinds,
            "models": models,
            "alert_ids": [alert.alert_id for alert in notice.alerts],
            "report": self._report(first.audit_id),
        }
        lines = list(
            dict.fromkeys(line for alert in notice.alerts for line in _lines(alert, is_resolved))
        )
        if first.can_end and not is_resolved:
            ids = " ".join(alert.alert_id for alert in notice.alerts)
            lines.append(f"To leave it as it is: `citeaudit acknowledge {ids} --note WHY`.")
        lines += [f"Report: {fields['report']}"] if fields["report"] else []
        lines.append(f"Study: {fields['folder']} on {fields['host']}")
        body = naming_study("\n".join(lines), self.outputs.folder)
        return Message(title, body, "success" if is_resolved else _TYPES[first.severity], fields)

    def _report(self, audit_id: str) -> str | None:
        page = self.outputs.reports / audit_id / "index.html"
        if page.exists() and self.has("report_url"):
            return f"{str(self._settings['report_url']).rstrip('/')}/{quote(audit_id)}/index.html"
        return str(page) if page.exists() else None


def _audience(notice: Notice) -> str:
    return "digest" if notice.event == "digest" else "notify"


def _lines(alert: Alert, is_resolved: bool) -> list[str]:
    if is_resolved:
        return [f"This no longer holds: {alert.message}"]
    examples = [f"`citeaudit show {call_id}`" for call_id in alert.example_call_ids]
    advice = [f"What to do: {alert.advice}"] if alert.advice else []
    return [alert.message, *advice, *[f"Example calls: {', '.join(examples)}"] * bool(examples)]
