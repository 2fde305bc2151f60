"""Where an audit stands, for `run`, `serve` and `status` alike.

It is worked out from raw/ alone, so a restart forgets nothing.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from enum import StrEnum

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.section import NAME_PATTERN
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.jobs import open_jobs
from citeaudit.warehouse.losses import refuse_damage
from citeaudit.warehouse.raw import RawStore

# Stops that waiting does not end.
_NEED_A_PERSON = {
    "budget",
    "mostly_invalid",
    "awaiting_import",
    "model_not_found",
    "endpoint_retired",
    "account_restricted",
}


class State(StrEnum):
    COLLECTING = "collecting"  # a run is asking the models, or ended while it was
    UNPUBLISHED = "unpublished"  # the asking is over, and its results are not in the warehouse
    STOPPED = "stopped"  # published with calls open, which a later run can ask
    HELD = "held"  # published with calls open, which wait for a person
    DAMAGED = "damaged"
    COMPLETE = "complete"  # published with no call open


_IN_WORDS = {
    State.COLLECTING: "not complete: a run is asking the models, or ended while it was.",
    State.UNPUBLISHED: "not complete: it is not published yet. `citeaudit rebuild` does that.",
    State.STOPPED: "not complete: it stopped with calls open.",
    State.HELD: "not complete: its open calls wait for a person.",
    State.DAMAGED: "damaged.",
    State.COMPLETE: "complete.",
}


def in_words(audit: Audit, state: State) -> str:
    if state == State.COLLECTING and audit.last_event().is_by_hand:
        return (
            f"Audit {audit.audit_id} is not complete: no run has followed the last export, import "
            "or withdrawal. `citeaudit run` asks any other models and publishes the answers."
        )
    return f"Audit {audit.audit_id} is {_IN_WORDS[state]}"


def state_of(audit: Audit, *, is_quick: bool = False) -> State:
    try:
        refuse_damage(audit, is_quick=is_quick)
        ending = audit.last_event()
    except CiteauditError:
        return State.DAMAGED
    if ending.event != "published":
        return State.COLLECTING if ending.event == "started" else State.UNPUBLISHED
    if audit.is_complete():
        return State.COMPLETE
    can_go_on = any(stop.reason not in _NEED_A_PERSON for stop in ending.stops)
    return State.STOPPED if can_go_on else State.HELD


def current_audit(store: RawStore, audit_id: str | None = None) -> Audit:
    """The one named; else the latest unless it is complete; else this month's."""
    if audit_id is not None:
        if not re.fullmatch(NAME_PATTERN, audit_id):
            raise BadInputError(
                f"'{audit_id}' cannot name an audit. Use letters, digits, dots and dashes."
            )
        return Audit(store, audit_id)
    audits = all_audits(store)
    if audits and state_of(audits[-1]) != State.COMPLETE:
        return audits[-1]
    return Audit(store, f"{datetime.now():%Y-%m}")


def with_open_jobs(store: RawStore, but: Collection[str] = ()) -> list[str]:
    """The audits, of any month, whose batch jobs are paid for and still to be collected."""
    found = []
    for audit in all_audits(store):
        with suppress(CiteauditError):  # a damaged audit is named elsewhere
            found += [audit.audit_id] if audit.audit_id not in but and open_jobs(audit) else []
    return found
