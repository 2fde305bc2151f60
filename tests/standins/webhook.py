"""A webhook on loopback that keeps what it is sent, and echoes its address in its replies."""

import json
import threading

from tests.standins.server import Reply, StandIn


class Webhook(StandIn):
    def __init__(self):
        super().__init__()
        self.status = 200
        self.location = None  # to redirect to, with a status of 3xx
        self.paths = []
        self.messages = []
        self.received = threading.Event()

    def handle(self, target, _, body):
        self.messages.append(json.loads(body or "null"))
        self.paths.append(target)
        self.received.set()
        headers = {"location": self.location} if self.location else {}
        return Reply(self.status, target.encode(), headers)
