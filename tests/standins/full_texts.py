"""A GROBID server and OpenAlex's full-text endpoint, on loopback."""

import gzip
import threading
from contextlib import contextmanager
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        work_id = self.path.removeprefix("/works/").removesuffix(".grobid-xml")
        if self.headers["Authorization"] != f"Bearer {self.server.key}":
            self._answer(401, b'{"error": "Invalid API key"}')
        elif work_id in self.server.texts:
            self._answer(200, gzip.compress(self.server.texts[work_id]))
        else:
            self._answer(404, b"")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        form = message_from_bytes(
            f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body
        )
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        if self.path != "/api/processFulltextDocument":
            self._answer(404, b"")
        elif fields["input"] in self.server.texts:
            self._answer(200, self.server.texts[fields["input"]])
        else:
            self._answer(500, b"[BAD_INPUT_DATA] PDF to XML conversion failed")

    def _answer(self, status, body):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        status, headers, body = fault or (status, {}, body)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def full_text_server(texts, key="", faults=()):
    """`texts` maps work ids and PDF bytes to TEI. `faults` replace the first answers."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.texts, server.key, server.faults, server.requests = texts, key, list(faults), []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
