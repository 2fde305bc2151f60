"""Where an audit stands, for `run`, `serve` and `status` alike.

It is worked out from raw/ alone, so a restart forgets nothing.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from enum import StrEnum

from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.records import now
from citeaudit.core.study.file import Study
from citeaudit.core.study.operation import ScheduleSettings
from citeaudit.core.study.section import NAME_PATTERN
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.jobs import open_jobs
from citeaudit.warehouse.losses import refuse_damage, refuse_lost_audits
from citeaudit.warehouse.outbox import Outbox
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


def due_audits(
    store: RawStore, schedule: ScheduleSettings, at: datetime, *, fired: bool
) -> list[str]:
    """The audits that the schedule runs now: one that was cut short, then this month's.

    Unless the schedule has just `fired`, this month's is due only if its time was missed.
    """
    audits, last_due = all_audits(store), schedule.last_due(at)
    monthly = f"{last_due:%Y-%m}"
    due = [a.audit_id for a in audits[-1:] if state_of(a) not in (State.COMPLETE, State.HELD)]
    was_missed = audits and audits[-1].began_at() < last_due and not Audit(store, monthly).exists
    return list(dict.fromkeys([*due, monthly] if fired or was_missed else due))


def with_open_jobs(store: RawStore, but: Collection[str] = ()) -> list[str]:
    """The audits, of any month, whose batch jobs are paid for and still to be collected."""
    found = []
    for audit in all_audits(store):
        with suppress(CiteauditError):  # a damaged audit is named elsewhere
            found += [audit.audit_id] if audit.audit_id not in but and open_jobs(audit) else []
    return found


def has_work(study: Study, *, fired: bool) -> bool:
    """Whether the schedule has an audit to run, a batch job to collect or an alert to send."""
    refuse_lost_audits(study.outputs)
    store = RawStore(study.outputs.raw)
    due = due_audits(store, study.schedule, now(), fired=fired)
    return bool(due or with_open_jobs(store, due) or Outbox(store).waiting())
