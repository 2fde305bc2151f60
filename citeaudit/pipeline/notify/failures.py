"""Tells of a run that failed or was killed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BusyError, ExitCode, explained, in_words
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.pipeline import log
from citeaudit.pipeline.notify.alerting import tell
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.state import current_audit
from citeaudit.warehouse.raw import RawStore

_RESUMES = "Nothing recorded is lost. Once that is mended, the schedule or `citeaudit run` resumes."


def tell_failure(study: Path, error: BaseException, audit_id: str | None = None) -> None:
    """One message for each cause, however many flows it ends and however often it recurs."""
    if vars(error).get("is_told"):
        return
    vars(error)["is_told"] = True
    known, message = explained(error), in_words(error)
    with suppress(Exception):  # the failure itself is what the caller must hear
        if isinstance(error, BusyError):  # the service is alive, and busy with a long audit
            Notifier(study).ping()
            return
        store = RawStore(Outputs(study_file(study).parent).raw)
        alert = Alert(
            audit_id=audit_id or current_audit(store).audit_id,
            kind="stopped" if known and known.exit_code == ExitCode.STOPPED_EARLY else "failed",
            subject=digest(re.sub(r"(?<=\s)[\d.,]+", "", message)),  # counts and waits will move
            message=message,
            advice=_RESUMES,
        )
        tell(study, [alert])
        Notifier(study).ping("fail")


@contextmanager
def marked_as_running(outputs: Outputs, audit_id: str, run_id: str) -> Iterator[None]:
    """A killed process can tell nobody, but it leaves this mark for the next to find."""
    outputs.running.write_text(f"{audit_id} {run_id}")
    try:
        yield
    finally:
        outputs.running.unlink(missing_ok=True)


def tell_if_killed(study: Path) -> str | None:
    """For whoever has just taken the study's lock. Returns the id of the run that was killed."""
    mark = Outputs(study_file(study).parent).running
    if not mark.exists():
        return None
    audit_id, _, run_id = mark.read_text().partition(" ")
    message = f"A run of audit {audit_id} was killed, as by a restart or a lack of memory."
    log.info(message)
    advice = "Nothing recorded is lost, and the next run resumes. If it recurs, find what kills it."
    tell(study, [Alert(audit_id=audit_id, kind="killed", message=message, advice=advice)])
    mark.unlink()
    return run_id
