"""The loopback HTTP server under the stand-ins for OpenAlex, Semantic Scholar and the like."""

import json
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Reply = namedtuple("Reply", "status body headers", defaults=({},))  # a body of bytes, or as JSON

OUTAGE = Reply(503, b"<html><body>Service Unavailable</body></html>")


class StandIn:
    """Use it in a `with` block. A subclass answers in `handle(target, headers, body)`."""

    def __init__(self, path=""):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}{path}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body, headers = Reply(*self.server.stand_in.handle(self.path, self.headers, sent))
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
