"""The process of the embedded Prefect server, which ends when its parent does."""

import gc
import os
import signal
import sys
import threading
import time

_CLOSING_S = 10


def _end_with_parent() -> None:
    os.read(0, 1)  # returns when the parent closes the pipe, or dies
    signal.raise_signal(signal.SIGTERM)  # the server then stores the last states of the tasks
    time.sleep(_CLOSING_S)
    os._exit(0)


if __name__ == "__main__":
    gc.set_threshold(200_000, 20, 50)  # start-up makes many objects and little garbage
    threading.Thread(target=_end_with_parent, daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    app, port = create_app(ephemeral="page" not in sys.argv), sys.argv[1].rpartition(":")[2]
    uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="error")
