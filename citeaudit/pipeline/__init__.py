"""The steps of an audit: collect, publish, notify and share."""

import logging

# What a run tells its user. The command line prints it, and Prefect keeps it.
log = logging.getLogger("citeaudit")
log.setLevel(logging.INFO)
log.propagate = False
