"""Sends messages through Apprise, and pings a heartbeat. No address is ever repeated."""

import logging
import os
import re
from contextlib import suppress
from typing import Any

import apprise
import httpx

from citeaudit.core.alerts import Message
from citeaudit.core.errors import BadInputError
from citeaudit.core.records import digest

_VARIABLE = re.compile(r"\$\{(\w+)\}")
# In a chat service, a model's words must not become a link or call on a whole channel.
_INERT = str.maketrans({"<": "‹", ">": "›", "@": "@\u200b"})
_PING_S = 10

# Its messages quote the address, and a server's reply may echo the token.
logging.getLogger("apprise").disabled = True


class Target:
    """Making one refuses an address that could never be reached."""

    def __init__(self, setting: str, url: str) -> None:
        self.target_id = digest(url)
        # A redirect would carry the token to another host, or turn the message into an empty GET.
        asset = apprise.AppriseAsset(body_format="text", app_id="citeaudit", http_redirects=False)
        self._apprise = apprise.Apprise(asset=asset)
        if not self._apprise.add([_expanded(setting, url)]):
            raise BadInputError(
                f"{setting} is not an Apprise URL. A webhook is json://HOST/PATH, or "
                "jsons:// over HTTPS; Slack is slack://…, e-mail mailto://…."
            )
        self._plugin: Any = self._apprise[0]
        self.service = str(self._plugin.service_name)
        self._own_fields = dict(getattr(self._plugin, "payload_extras", {}))

    def send(self, message: Message) -> bool:
        if self.service == "JSON":
            self._plugin.payload_extras = message.fields | self._own_fields
        title = " ".join(message.title.split()).translate(_INERT)
        return bool(self._apprise.notify(message.body.translate(_INERT), title, message.type))


class Heartbeat:
    def __init__(self, url: str) -> None:
        with suppress(httpx.InvalidURL):
            self._url = httpx.URL(_expanded("alerts.heartbeat", url))
            if self._url.scheme in ("http", "https") and self._url.host:
                return
        raise BadInputError("alerts.heartbeat must be an address that starts with https://.")

    def ping(self, signal: str = "") -> bool:
        """As Healthchecks expects: the address itself for success, or with /start or /fail."""
        url = (
            self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{signal}")
            if signal
            else self._url
        )
        with suppress(httpx.HTTPError), httpx.stream("GET", url, timeout=_PING_S) as reply:
            return reply.is_success
        return False


def _expanded(setting: str, url: str) -> str:
    for name in _VARIABLE.findall(url):
        if not os.environ.get(name):
            raise BadInputError(f"{setting} needs the environment variable {name}.")
    return _VARIABLE.sub(lambda match: os.environ[match[1]].strip(), url)
