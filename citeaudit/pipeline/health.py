"""Why a study is not healthy, for `status` and for the heartbeat."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import now
from citeaudit.core.study.file import Study
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.schedule import unaudited_months
from citeaudit.pipeline.state import State, in_words, state_of
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.jobs import open_jobs
from citeaudit.warehouse.lock import is_being_run
from citeaudit.warehouse.losses import refuse_damage, refuse_lost_audits
from citeaudit.warehouse.raw import RawStore

_GRACE = timedelta(hours=1)  # beyond `resume_minutes`, before an audit is overdue
_LONGEST_BATCH = timedelta(days=3)


def problems(file: Path) -> Iterator[str]:
    """All but the open alerts, which say themselves what is wrong."""
    try:
        study = load_study(file)
        refuse_lost_audits(study.outputs)
    except CiteauditError as error:
        yield str(error)
        return
    audits = all_audits(RawStore(study.outputs.raw))
    for audit in audits:
        try:
            refuse_damage(audit, is_quick=audit is not audits[-1])
        except CiteauditError as error:
            yield str(error)
    if audits and not is_being_run(study.outputs):
        yield from _unfinished(study, audits[-1])
    if waiting := Notifier(file).waiting():
        kinds = ", ".join(sorted({alert.kind for notice in waiting for alert in notice.alerts}))
        yield f"Not delivered: {len(waiting)} of the messages ({kinds}). Each run tries again."


def beat(file: Path) -> None:
    """An open alert is no failure of the service, since it has reached a person."""
    if (notifier := Notifier(file)).has("heartbeat"):
        notifier.ping("fail" if any(problems(file)) else "")


def _unfinished(study: Study, latest: Audit) -> Iterator[str]:
    state = state_of(latest, is_quick=True)
    if state not in (State.COMPLETE, State.DAMAGED) and not _only_waits(latest, state):
        yield in_words(latest, state)
    late = now() - _GRACE - timedelta(minutes=study.schedule.resume_minutes)
    if overdue := [due for due in unaudited_months(study, late) if due > latest.began_at()]:
        months = ", ".join(f"{due:%Y-%m}" for due in overdue)
        yield f"Overdue since {overdue[0]:%Y-%m-%d %H:%M %Z}: there is no audit for {months}."


def _only_waits(audit: Audit, state: State) -> bool:
    if state != State.STOPPED or {stop.reason for stop in audit.last_event().stops} != {
        "batch_pending"
    }:
        return False
    return all(now() - each.job.at < _LONGEST_BATCH for each in open_jobs(audit))
