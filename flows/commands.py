"""Where the commands that write to a study begin. Slow libraries load once the lock is held."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from citeaudit.core.study.file import Study
from citeaudit.core.study.location import Outputs
from citeaudit.flows.options import RunOptions
from citeaudit.flows.server import prefect_server
from citeaudit.warehouse.audits import all_audits, current_audit
from citeaudit.warehouse.lock import exclusive
from citeaudit.warehouse.raw import RawStore

if TYPE_CHECKING:
    from citeaudit.flows.outcome import Outcome


def run(study: Study, options: RunOptions, say: Callable[[str], None]) -> "Outcome":
    with exclusive(study.outputs) as scratch, prefect_server() as wait_for_server:
        from citeaudit.flows.collecting import Collection

        audit = current_audit(RawStore(study.outputs.raw), options.audit_id)
        collection = Collection(study, audit, options)
        say(f"{'Resuming' if audit.exists else 'Starting'} audit {audit.audit_id}.")

        from citeaudit.flows.audit import run_audit

        wait_for_server()
        return run_audit(collection, scratch, say)


def rebuild(outputs: Outputs) -> "Outcome":
    """Needs no network, and so no Prefect server."""
    with exclusive(outputs) as scratch:
        from citeaudit.flows.outcome import finish
        from citeaudit.flows.publishing import publish

        publication = publish(outputs, scratch, reuse=False)
        return finish(outputs, publication, all_audits(RawStore(outputs.raw))[-1].audit_id)
