"""The process of the embedded Prefect server, which ends when its parent does."""

import asyncio
import os
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from citeaudit.core.caches import cached_bytes
from citeaudit.core.cores import collect_garbage_seldom

_CLOSING_S = 10


def _end_with_parent() -> None:
    os.read(0, 1)  # returns when the parent closes the pipe, or dies
    signal.raise_signal(signal.SIGTERM)  # the server then stores the last states of the tasks
    time.sleep(_CLOSING_S)
    os._exit(0)


def _start_history(database: Path) -> None:
    """Prefect takes seconds to make its tables, so a new study gets a copy of empty ones."""

    def migrated() -> bytes:
        from prefect.server.database import provide_database_interface

        asyncio.run(provide_database_interface().create_db())
        with closing(sqlite3.connect(database)) as db:
            return db.serialize()

    empty = cached_bytes(f"prefect-{version('prefect')}.db", migrated)
    if not database.exists():
        with suppress(OSError):  # the server then makes it, or says why it cannot
            (partial := database.with_suffix(".partial")).write_bytes(empty)
            partial.replace(database)


if __name__ == "__main__":
    collect_garbage_seldom()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if not (history := Path(os.environ["PREFECT_HOME"], "prefect.db")).exists():
        _start_history(history)

    import uvicorn
    from prefect.server.api.server import create_app

    app, port = create_app(ephemeral="page" not in sys.argv), sys.argv[1].rpartition(":")[2]
    uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="error")
    os._exit(0)  # its parent is waiting, and unloading the libraries would take a second
