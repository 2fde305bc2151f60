"""The `citeaudit` command."""

import gc
import io
import logging
import sys

from citeaudit.cli.commands import app
from citeaudit.cli.terminal import Saying, complain, say
from citeaudit.cli.waiting import WAITING
from citeaudit.core.cores import collect_garbage_seldom
from citeaudit.core.environment import environment
from citeaudit.core.errors import explained
from citeaudit.core.proxies import proxy_variables

_INTERRUPTED = 130
_SAYING = Saying()


def main() -> None:
    collect_garbage_seldom()
    # Without a handler here, a library installs one that prints every other library's log.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("citeaudit").addHandler(_SAYING)
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron's locale may know only ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # A worker process would otherwise import from the current folder, which may be a bundle.
        with environment({**proxy_variables(), "PYTHONSAFEPATH": "1"}), WAITING.watching():
            app(prog_name="citeaudit")
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            say("Interrupted. What was recorded is kept, and the same command resumes.")
        raise
    except Exception as error:
        if not (known := explained(error)):
            raise
        complain(str(known))
        sys.exit(known.exit_code)
    finally:
        gc.freeze()  # or Python would take a second to look through them all as it exits
