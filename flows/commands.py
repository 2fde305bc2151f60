"""Where the commands that write to a study begin. Slow libraries load once the lock is held."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from citeaudit.core.study.file import Study, load_study
from citeaudit.core.study.location import Outputs
from citeaudit.flows.server import prefect_server, server_address
from citeaudit.pipeline.options import ONE_PROCESS, RunOptions, Workers
from citeaudit.pipeline.workers.cluster import Cluster, cluster_of
from citeaudit.pipeline.workers.leases import sole_run
from citeaudit.warehouse.audits import all_audits, current_audit
from citeaudit.warehouse.bundles import verify_checksums
from citeaudit.warehouse.raw import RawStore

if TYPE_CHECKING:
    from citeaudit.pipeline.outcome import Outcome


def run(study: Study, options: RunOptions, say: Callable[[str], None]) -> "Outcome":
    audit_id = current_audit(RawStore(study.outputs.raw), options.audit_id).audit_id
    with sole_run(study.outputs, say) as scratch, prefect_server() as wait_for_server:
        from citeaudit.flows.audit import run_audit
        from citeaudit.pipeline.notify import Attendant

        audit = partial(run_audit, study, options, scratch, say, wait_for_server)
        return Attendant(study, scratch, say).attend(audit_id, audit, is_watched=True)


def serve(file: Path, port: int, say: Callable[[str], None]) -> None:
    study = load_study(file)
    with prefect_server(study.outputs.work / "prefect", port) as wait_for_server:
        from citeaudit.flows.scheduled import serve_study
        from citeaudit.ingest.calls.engine import check_ready
        from citeaudit.pipeline.notify import Attendant

        # What would stop next month's run is better said now.
        if not study.schedule.scheduler:  # its workers have keys and models of their own
            check_ready(study.asked(study.models), study.budget_usd)
        Attendant(study, study.outputs.work, say)
        wait_for_server()
        schedule = study.schedule
        say(f"Serving '{study.name}' at '{schedule.cron}' ({schedule.timezone}). Ctrl-C stops.")
        say(f"Prefect: {server_address()}")
        serve_study(study, file)


def serve_once(file: Path) -> int:
    """Do what is due, for those who bring their own scheduler. A first audit is always due."""
    is_first = not all_audits(RawStore(load_study(file).outputs.raw))
    with prefect_server() as wait_for_server:
        from citeaudit.flows.scheduled import tend

        wait_for_server()
        return int(tend(str(file), fired=is_first))


def rebuild(
    outputs: Outputs, workers: Workers = ONE_PROCESS, say: Callable[[str], None] = print
) -> "Outcome":
    """Needs no network, and so no Prefect server."""
    verify_checksums(outputs.folder)
    with sole_run(outputs, say) as scratch, cluster_of(workers, outputs, Cluster) as cluster:
        from citeaudit.pipeline.outcome import finish
        from citeaudit.pipeline.publish.publishing import publish
        from citeaudit.pipeline.share.replicating import with_replication

        publication = publish(
            outputs, scratch, reuse=False, spread=cluster.spread if cluster else None
        )
        outcome = finish(outputs, publication, all_audits(RawStore(outputs.raw))[-1].audit_id)
        return with_replication(outcome, outputs, scratch)
