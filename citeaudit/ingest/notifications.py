"""Sends alerts through Apprise: each once to each target, and later if a target is down."""

import logging
import os
import re
from collections.abc import Iterable

import apprise

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError
from citeaudit.core.records import digest, now
from citeaudit.warehouse.outbox import Delivery, Outbox

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# In a chat service, a model's words must not become a link or call on a whole channel.
_INERT = str.maketrans({"<": "‹", ">": "›", "@": "@\u200b"})

# Its messages quote the address, and a server's reply may echo the token.
logging.getLogger("apprise").disabled = True


class Notifier:
    """Making one refuses an address that could never be reached, without repeating it."""

    def __init__(self, study_name: str, urls: Iterable[str], outbox: Outbox) -> None:
        self._study_name, self._outbox = study_name, outbox
        self._targets = {digest(url): _service(number, url) for number, url in enumerate(urls, 1)}

    def send(self, alerts: Iterable[Alert]) -> list[str]:
        """Send these and any that still wait. Returns the services that did not take one."""
        if not self._targets:
            return []
        self._outbox.add(alerts)
        sent = {
            (each.alert_id, each.target_id) for each in self._outbox.deliveries() if each.is_sent
        }
        down: dict[str, str] = {}
        for alert in self._outbox.waiting():
            left = [target for target in self._targets if (alert.alert_id, target) not in sent]
            for target_id in [target for target in left if target not in down]:
                service = self._targets[target_id]
                name = str(service[0].service_name)
                if is_sent := bool(service.notify(_body(alert), self._title(alert), "warning")):
                    left.remove(target_id)
                else:
                    down[target_id] = name
                self._outbox.record(
                    Delivery(
                        alert_id=alert.alert_id,
                        target_id=target_id,
                        service=name,
                        at=now(),
                        is_sent=is_sent,
                        completes=not left,
                    )
                )
        return list(down.values())

    def _title(self, alert: Alert) -> str:
        about = "" if alert.model_name == "all" else f" ({alert.model_name})"
        title = f"citeaudit: {self._study_name}, {alert.audit_id}: {alert.kind}{about}"
        return " ".join(title.split()).translate(_INERT)


def _body(alert: Alert) -> str:
    examples = ", ".join(alert.example_call_ids)
    lines = [
        alert.message,
        examples and f"Example calls: {examples}",
        f"What to do: {alert.advice}",
    ]
    return "\n".join(filter(None, lines)).translate(_INERT)


def _service(number: int, url: str) -> apprise.Apprise:
    for name in _VARIABLE.findall(url):
        if not os.environ.get(name):
            raise BadInputError(f"alerts.notify #{number} needs the environment variable {name}.")
    # A redirect would carry the token to another host, or turn the message into an empty GET.
    asset = apprise.AppriseAsset(body_format="text", app_id="citeaudit", http_redirects=False)
    service = apprise.Apprise(asset=asset)
    if not service.add([_VARIABLE.sub(lambda match: os.environ[match[1]].strip(), url)]):
        raise BadInputError(
            f"alerts.notify #{number} is not an Apprise URL. A webhook is json://HOST/PATH, or "
            "jsons:// over HTTPS; Slack is slack://…, e-mail mailto://…."
        )
    return service
