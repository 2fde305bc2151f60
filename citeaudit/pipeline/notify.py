"""Sends a run's alerts, and tells of a run that failed or was killed."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BusyError, CiteauditError, ExitCode, explained, in_words
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.core.study.operation import AlertSettings
from citeaudit.core.study.section import validated
from citeaudit.core.study.syntax import read_toml
from citeaudit.core.user_text import read_text
from citeaudit.ingest.notifications import Notifier
from citeaudit.pipeline import log
from citeaudit.pipeline.state import current_audit
from citeaudit.warehouse.outbox import Outbox
from citeaudit.warehouse.raw import RawStore

_ALERTS_SECTION = re.compile(r"^\s*\[alerts\].*?(?=^\s*\[|\Z)", re.MULTILINE | re.DOTALL)
_RESUMES = "Nothing recorded is lost. Once that is mended, the next run resumes."


def notifier_of(study: Path) -> Notifier:
    """Reads `notify` by itself, so that a fault elsewhere in the file can still be told."""
    file = study_file(study)
    try:
        data = read_toml(file)
    except CiteauditError:
        data = tomllib.loads("".join(_ALERTS_SECTION.findall(read_text(file))))
    given = {"notify": data.get("alerts", {}).get("notify", ())}
    urls = validated(AlertSettings, given, f"{file}: alerts").notify
    outputs = Outputs(file.parent)
    # A lost raw/ is not made anew, or a backup that is moved there would land inside it.
    is_lost = not outputs.raw.exists() and (outputs.warehouse.exists() or outputs.reports.exists())
    outbox = Outbox(RawStore(outputs.work if is_lost else outputs.raw))
    return Notifier(str(data.get("name", "study")), urls, outbox)


def send(study: Path, alerts: Iterable[Alert] = ()) -> None:
    """Also sends those that still wait. A batch that is still out needs time, not a person."""
    for service in notifier_of(study).send(a for a in alerts if a.subject != "batch_pending"):
        log.info(f"An alert could not be sent to {service}. The next run tries again.")


def tell_failure(study: Path, error: BaseException, audit_id: str | None = None) -> None:
    """One message for each cause, however many flows it ends and however often it recurs."""
    if isinstance(error, BusyError) or vars(error).get("is_told"):
        return
    vars(error)["is_told"] = True
    known, message = explained(error), in_words(error)
    with suppress(Exception):  # the failure itself is what the caller must hear
        store = RawStore(Outputs(study_file(study).parent).raw)
        alert = Alert(
            audit_id=audit_id or current_audit(store).audit_id,
            kind="stopped" if known and known.exit_code == ExitCode.STOPPED_EARLY else "failed",
            subject=digest(re.sub(r"(?<=\s)[\d.,]+", "", message)),  # counts and waits will move
            message=message,
            advice=_RESUMES,
        )
        send(study, [alert])


@contextmanager
def marked_as_running(outputs: Outputs, audit_id: str, run_id: str) -> Iterator[None]:
    """A killed process can tell nobody, but it leaves this mark for the next to find."""
    (outputs.work / "running").write_text(f"{audit_id} {run_id}")
    try:
        yield
    finally:
        (outputs.work / "running").unlink(missing_ok=True)


def tell_if_killed(study: Path) -> str | None:
    """For whoever has just taken the study's lock. Returns the id of the run that was killed."""
    mark = Outputs(study_file(study).parent).work / "running"
    if not mark.exists():
        return None
    audit_id, _, run_id = mark.read_text().partition(" ")
    message = f"A run of audit {audit_id} was killed, as by a restart or a lack of memory."
    log.info(message)
    advice = "Nothing recorded is lost, and the next run resumes. If it recurs, find what kills it."
    send(study, [Alert(audit_id=audit_id, kind="killed", message=message, advice=advice)])
    mark.unlink()
    return run_id
