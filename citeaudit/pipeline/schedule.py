"""What the schedule has to do, and the months that it has missed."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError
from citeaudit.core.study.file import Study
from citeaudit.experiments.kinds import design_of
from citeaudit.pipeline.collect.freezing import refuse_changes
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.state import State, state_of, with_open_jobs
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.losses import refuse_lost_audits
from citeaudit.warehouse.outbox import Outbox
from citeaudit.warehouse.raw import RawStore


def due_audits(study: Study, at: datetime, *, fired: bool) -> list[str]:
    """The audits to run now: one that was cut short or has been mended, then this month's.

    Unless the schedule has just `fired`, this month's is due only if its time was missed.
    """
    store, last_due = RawStore(study.outputs.raw), study.schedule.last_due(at)
    monthly, audits = f"{last_due:%Y-%m}", all_audits(store)
    if not audits:
        return [monthly] if fired else []
    latest, state = audits[-1], state_of(audits[-1])
    was_missed = latest.began_at() < last_due and not Audit(store, monthly).exists
    # A run that was killed after it published may still owe its alerts.
    is_cut_short = state not in (State.COMPLETE, State.HELD) or study.outputs.running.exists()
    can_go_on = is_cut_short or (not was_missed and _is_mended(study, latest, state))
    due = [latest.audit_id] if can_go_on else []
    return list(dict.fromkeys([*due, monthly] if fired or was_missed else due))


def has_work(study: Study, file: Path, at: datetime, *, fired: bool) -> bool:
    """Whether there is an audit to run, a batch job to collect, or something to tell."""
    refuse_lost_audits(study.outputs)
    notifier = Notifier(file)
    has_failed = any(each.alert.kind == "failed" for each in notifier.outbox.standing().values())
    open_jobs = with_open_jobs(RawStore(study.outputs.raw))
    return bool(due_audits(study, at, fired=fired) or open_jobs or has_failed or notifier.waiting())


def unaudited_months(study: Study, at: datetime) -> Iterator[datetime]:
    """Since the first audit, the scheduled time of each month that has no audit."""
    audits = all_audits(RawStore(study.outputs.raw))
    names, began = {audit.audit_id for audit in audits}, [audit.began_at() for audit in audits]
    after = began[0] if began else at
    while (due := study.schedule.next_due(after)) <= at:
        first_day = due.replace(day=1, hour=0, minute=0)
        month_end = (first_day + timedelta(days=32)).replace(day=1)
        if f"{due:%Y-%m}" not in names and not any(first_day <= each < month_end for each in began):
            yield due
        after = month_end - timedelta(seconds=1)


def missed_alerts(study: Study, at: datetime) -> list[Alert]:
    """Of the months since the latest audit, all but the one that can still be run."""
    audits, monthly = (
        all_audits(RawStore(study.outputs.raw)),
        f"{study.schedule.last_due(at):%Y-%m}",
    )
    months = [f"{due:%Y-%m}" for due in unaudited_months(study, at) if due > audits[-1].began_at()]
    if not (missed := [month for month in months if month != monthly]):
        return []
    message = f"No audit ran in {', '.join(missed)}, so the series has a gap there."
    advice = "A month cannot be made up. `heartbeat` under [alerts] lets a monitor notice sooner."
    return [Alert(audit_id=monthly, kind="missed", message=message, advice=advice)]


def _is_mended(study: Study, audit: Audit, state: State) -> bool:
    """Whether a person has changed the study since the audit was held, or raised an alert."""
    kinds = {each.alert.kind for each in Outbox(study.outputs).standing().values()}
    if state == State.COMPLETE and not kinds - {"failed", "drift", "version_changed"}:
        return False
    then = stored_study(audit)
    named = {model.name for model in study.models}
    kept = tuple(model for model in then.models if model.name in named or not study.watch)
    last_run = max(path.stat().st_mtime for path in audit.path.glob("runs/*"))
    is_edited = then.model_copy(update={"models": kept}).model_dump() != study.model_dump()
    if "own_models" in kinds:
        folder = study.outputs.own_models
        paths = [folder, *folder.rglob("*")]
        is_edited |= not folder.exists() or any(path.stat().st_mtime > last_run for path in paths)
    if not is_edited:
        return False
    try:
        refuse_changes(Audit(audit.store, audit.audit_id), study, design_of(study))
    except BadInputError:  # such an edit is meant for the next audit
        return False
    return True
