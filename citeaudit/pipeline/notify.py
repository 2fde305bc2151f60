"""A run with its notifications, whether a person or the schedule started it."""

from collections.abc import Callable
from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError, StoppedEarlyError
from citeaudit.core.study.file import Study
from citeaudit.ingest.notifications import Notifier
from citeaudit.pipeline.outcome import Outcome
from citeaudit.pipeline.publish.additions import add_deliveries
from citeaudit.pipeline.publish.publishing import code_version
from citeaudit.warehouse.outbox import Outbox
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.raw import RawStore


class Attendant:
    def __init__(self, study: Study, scratch: Path, say: Callable[[str], None]) -> None:
        self._outputs, self._scratch, self._say = study.outputs, scratch, say
        self._is_listening = bool(study.alerts.notify)
        self._notifier = Notifier(study, Outbox(RawStore(study.outputs.raw)))

    def attend(self, audit_id: str, run: Callable[[], Outcome], *, is_watched: bool) -> Outcome:
        """Whoever is watching a run sees its bad input at once, so that needs no alert."""
        try:
            outcome = run()
        except CiteauditError as error:
            if not (is_watched and isinstance(error, BadInputError)):
                self.send([_ended_by(audit_id, error)])
            raise
        # A batch that is still out needs time, not a person.
        self.send([alert for alert in outcome.alerts if alert.subject != "batch_pending"])
        return outcome

    def send(self, alerts: list[Alert]) -> None:
        if not self._is_listening:
            return
        for service in self._notifier.send(alerts):
            self._say(f"An alert could not be sent to {service}. The next run tries again.")
        draft = Draft(self._outputs.warehouse, self._scratch, code_version(), reuse=True)
        if draft.fingerprints:
            add_deliveries(draft, self._outputs)
            draft.publish()


def _ended_by(audit_id: str, error: CiteauditError) -> Alert:
    is_stop = isinstance(error, StoppedEarlyError)
    return Alert(
        audit_id=audit_id,
        kind="stopped" if is_stop else "failed",
        subject=type(error).__name__,
        message=str(error),
        advice="Nothing recorded is lost. Once that is mended, the next run resumes.",
    )
