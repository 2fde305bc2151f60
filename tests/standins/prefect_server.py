"""A real Prefect server on loopback, as a user would start it."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx

from citeaudit.flows.server import QUIET


@contextmanager
def users_prefect_server(home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/api"
    command = ["server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui"]
    with subprocess.Popen(
        [sys.executable, "-m", "prefect", *command],
        env=os.environ | QUIET | {"PREFECT_HOME": str(home), "PREFECT_API_URL": url},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            for _ in range(1200):
                assert server.poll() is None, "the Prefect server ended"
                with suppress(httpx.TransportError):
                    httpx.get(f"{url}/health").raise_for_status()
                    break
                time.sleep(0.25)
            yield url
        finally:
            server.kill()
