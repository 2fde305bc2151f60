"""What the schedule owes a study. It is worked out from raw/, so a restart forgets nothing."""

from datetime import datetime

from citeaudit.core.study.operation import ScheduleSettings
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.raw import RawStore

# Stops that waiting does not end.
_NEED_A_PERSON = {"budget", "mostly_invalid", "awaiting_import", "model_not_found"}


def due_audits(
    store: RawStore, schedule: ScheduleSettings, at: datetime, *, fired: bool
) -> list[str]:
    """The audits to run now: one that was cut short, then this month's.

    Unless the schedule has just `fired`, this month's is due only if its time was missed.
    """
    audits, last_due = all_audits(store), schedule.last_due(at)
    monthly = f"{last_due:%Y-%m}"
    due = [audit.audit_id for audit in audits[-1:] if _can_resume(audit)]
    was_missed = (
        audits and audits[-1].manifest().created_at < last_due and not Audit(store, monthly).exists
    )
    return list(dict.fromkeys([*due, monthly] if fired or was_missed else due))


def _can_resume(audit: Audit) -> bool:
    ending = audit.last_event()
    if ending.event != "published":
        return True
    return any(stop.reason not in _NEED_A_PERSON for stop in ending.stops)
