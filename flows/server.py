"""The Prefect server that a run reports to: the user's, or one that lives as long as the run."""

import gc
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from citeaudit.core.errors import BadInputError, CiteauditError

STARTUP_SECONDS = 180

QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}


@contextmanager
def prefect_server(home: Path | None = None, port: int = 0) -> Iterator[Callable[[], None]]:
    """Enter before importing Prefect. Yields a function that waits until the server answers.

    Prefect's own temporary server starts only when a flow does, and outlives a killed parent.
    This one starts while the libraries load, and ends with its parent however that ends.
    Given a `home` to keep its history in, it is a full server, with schedules and the UI.
    """
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
    if os.environ.get("PREFECT_API_URL"):
        yield _check_users_server
        return
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            port = probe.getsockname()[1]
    except OSError as error:
        raise BadInputError(f"Port {port} cannot be used: {error.strerror}.") from None
    url = f"http://127.0.0.1:{port}/api"
    with tempfile.TemporaryDirectory(
        prefix="citeaudit-prefect-", ignore_cleanup_errors=True
    ) as temporary:
        folder = home or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        os.environ.update(PREFECT_HOME=str(folder), PREFECT_API_URL=url)
        os.environ["PREFECT_UI_STATIC_DIRECTORY"] = str(Path(temporary, "ui"))
        os.environ["NO_PROXY"] = ",".join(filter(None, [os.environ.get("NO_PROXY"), "127.0.0.1"]))
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(port), "full" if home else "ephemeral"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the run, which still has its end to report
        ) as server:
            try:
                yield lambda: _wait_for(url, server)
            finally:
                _flush()
                del os.environ["PREFECT_API_URL"]


def server_address() -> str:
    """Where the UI is, less any password in the address."""
    return str(httpx.URL(os.environ["PREFECT_API_URL"]).copy_with(userinfo=b"")).removesuffix(
        "/api"
    )


def _wait_for(url: str, server: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + STARTUP_SECONDS
    with httpx.Client(trust_env=False) as client:
        while server.poll() is None and time.monotonic() < deadline:
            try:
                client.get(f"{url}/health").raise_for_status()
                return
            except httpx.HTTPError:
                time.sleep(0.1)
    raise CiteauditError(
        "The embedded Prefect server did not start. `prefect server start` may show why; "
        "PREFECT_API_URL then points citeaudit at that server."
    )


def _check_users_server() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise BadInputError(
                f"No Prefect server answers at PREFECT_API_URL ({type(error).__name__}). "
                "Start it, or unset the variable to use the embedded one."
            )


def _flush() -> None:
    """Prefect sends logs and events in the background; let them go while the server is up."""
    if "prefect" in sys.modules:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        EventsWorker.drain_all(timeout=5)
        APILogWorker.drain_all(timeout=5)


def _serve(port: int, is_ephemeral: bool) -> None:
    def exit_with_parent() -> None:
        os.read(0, 1)  # returns when the parent closes the pipe, or dies
        os._exit(0)

    gc.set_threshold(200_000, 20, 50)  # start-up makes many objects and little garbage
    threading.Thread(target=exit_with_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    uvicorn.run(
        create_app(ephemeral=is_ephemeral), host="127.0.0.1", port=port, log_level="critical"
    )


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2] == "ephemeral")
