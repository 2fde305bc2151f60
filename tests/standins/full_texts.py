"""A GROBID server and OpenAlex's full-text endpoint, on loopback."""

import gzip
from email import message_from_bytes

from tests.standins.server import Reply, StandIn


class FullTextStandIn(StandIn):
    """`texts` maps work ids and PDF bytes to TEI. `faults` replace the first answers."""

    def __init__(self, texts, key="", faults=()):
        super().__init__()
        self.texts, self.key, self.faults, self.requests = texts, key, list(faults), []

    def handle(self, target, headers, body):
        self.requests.append(target)
        if self.faults and (fault := self.faults.pop(0)):
            return fault
        return self._convert(target, headers, body) if body else self._serve(target, headers)

    def _serve(self, target, headers):
        work_id = target.removeprefix("/works/").removesuffix(".grobid-xml")
        if headers["Authorization"] != f"Bearer {self.key}":
            return Reply(401, {"error": "Invalid API key"})
        if work_id not in self.texts:
            return Reply(404, b"")
        return Reply(200, gzip.compress(self.texts[work_id]))

    def _convert(self, target, headers, body):
        form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + body)
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        if target != "/api/processFulltextDocument":
            return Reply(404, b"")
        if fields["input"] not in self.texts:
            return Reply(500, b"[BAD_INPUT_DATA] PDF to XML conversion failed")
        return Reply(200, self.texts[fields["input"]])
