"""The Prefect server that a run reports to: the user's, that of `serve`, or one of its own."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
from filelock import FileLock

from citeaudit.core.environment import environment
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.lock import is_held

STARTUP_SECONDS = 180
_SETTINGS_FILES = (".env", "prefect.toml", "pyproject.toml", "~/.prefect/profiles.toml")

QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}


@contextmanager
def prefect_server(outputs: Outputs, port: int | None = None) -> Iterator[Callable[[], str]]:
    """Yields a function that waits until the server answers, and returns its address.

    Prefect's own temporary server starts only when a flow does, and outlives a killed parent.
    Ours starts while the libraries load, and ends with its parent however that ends.
    Given a `port` (0 for any), it has schedules and the web page, and other runs report to it.
    """
    with ExitStack() as stack:
        has_settings = _may_have_settings()
        stack.enter_context(environment({k: os.environ.get(k, v) for k, v in QUIET.items()}))
        if has_settings and (url := _users_url()):
            yield partial(_check_users_server, url)
            return
        home = outputs.prefect
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.chmod(0o700)  # it holds the password, and other users of the machine can reach a port
        serving, address, server = FileLock(home / "serving"), home / "address", None
        is_shared = is_held(serving)
        if is_shared and port is not None:
            raise CiteauditError(f"`citeaudit serve` is running already, at {address.read_text()}.")
        url = address.read_text() if is_shared else f"http://127.0.0.1:{_free(port or 0)}"
        stack.callback(_read_settings, Path.cwd())
        stack.enter_context(environment(_own_settings(home, url, has_page=port is not None)))
        if not is_shared:
            server = stack.enter_context(_start(home, url, has_page=port is not None))
        if port is not None:
            address.write_text(url)
            stack.enter_context(serving)
        _read_settings(home)
        stack.callback(_flush)
        yield lambda: _wait_for(url, server, home)


def _may_have_settings() -> bool:
    """If not, our server need not wait the second that Prefect takes to say so."""
    has_file = any(Path(path).expanduser().exists() for path in _SETTINGS_FILES)
    return has_file or any(name.upper().startswith("PREFECT_") for name in os.environ)


def _users_url() -> str | None:
    from prefect.settings import Settings

    return Settings().api.url


def _own_settings(home: Path, url: str, *, has_page: bool) -> dict[str, str | None]:
    """The user's are meant for another server, and may name its database or its password."""
    password = home / "password"
    if not password.exists() or not password.stat().st_size:
        password.write_text(f"citeaudit:{secrets.token_urlsafe()}")
    theirs = dict.fromkeys(name for name in os.environ if name.upper().startswith("PREFECT_"))
    return (
        theirs
        | QUIET
        | {
            "PREFECT_HOME": str(home),
            "PREFECT_API_URL": f"{url}/api",
            "PREFECT_API_AUTH_STRING": password.read_text(),
            "PREFECT_SERVER_API_AUTH_STRING": password.read_text(),
            "PREFECT_SERVER_UI_ENABLED": str(has_page),
            # Blocks and automations take a third of the server's start, and need the page.
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(has_page),
            "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": str(has_page),
            "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": str(has_page),
            "PREFECT_UI_STATIC_DIRECTORY": str(home / "page"),
        }
    )


def _read_settings(folder: Path) -> None:
    with chdir(folder):  # Prefect also reads .env and prefect.toml from the working folder
        from prefect.context import refresh_global_settings_context

        refresh_global_settings_context()


def _free(port: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise BadInputError(f"Port {port} cannot be used: {error.strerror}.") from None


def _start(home: Path, url: str, *, has_page: bool) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", "citeaudit.flows.embedded", url, *["page"] * has_page]
    with (home / "server.log").open("wb") as output:
        return subprocess.Popen(
            command,
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C is for the run, which still has its end to report
        )


def _wait_for(url: str, server: "subprocess.Popen[bytes] | None", home: Path) -> str:
    deadline = time.monotonic() + STARTUP_SECONDS
    with httpx.Client(trust_env=False) as client:
        while not (server and server.poll() is not None) and time.monotonic() < deadline:
            with suppress(httpx.HTTPError):
                client.get(f"{url}/api/health").raise_for_status()
                return url
            time.sleep(0.1)
    raise CiteauditError(
        f"The embedded Prefect server did not start, and {home / 'server.log'} says why. "
        "That folder holds only Prefect's history of runs, and may be deleted."
    )


def _check_users_server(url: str) -> str:
    from prefect.client.orchestration import get_client

    address = str(httpx.URL(url).copy_with(userinfo=b"")).removesuffix("/api")
    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except httpx.HTTPError as error:
        raise BadInputError(
            f"The Prefect server at {address}, which PREFECT_API_URL or your profile names, "
            f"cannot be used ({type(error).__name__}). Start it and check its key, or unset it."
        ) from None
    return address


def _flush() -> None:
    """Prefect sends logs and events in the background; let them go while the server is up."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=5)
    APILogWorker.drain_all(timeout=5)
