"""`run`, `serve` and `rebuild`. The slow libraries load while Prefect's server starts."""

import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from citeaudit.cli.terminal import say
from citeaudit.core.errors import ExitCode
from citeaudit.core.records import now
from citeaudit.core.study.file import Study
from citeaudit.core.study.location import Outputs
from citeaudit.core.waiting import step
from citeaudit.flows.server import prefect_server
from citeaudit.pipeline import log
from citeaudit.pipeline.health import beat
from citeaudit.pipeline.idle import inputs_of, keep_outcome, last_outcome
from citeaudit.pipeline.notify.failures import tell_failure
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.options import ONE_PROCESS, RunOptions, Workers
from citeaudit.pipeline.publish.helper import helper_beside
from citeaudit.pipeline.schedule import has_work
from citeaudit.pipeline.state import current_audit
from citeaudit.pipeline.studies import load_study
from citeaudit.pipeline.version import code_version
from citeaudit.pipeline.workers.cluster import Cluster, cluster_of
from citeaudit.pipeline.workers.leases import sole_run
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.bundles import verify_checksums
from citeaudit.warehouse.origin import refuse_traps
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import open_warehouse

if TYPE_CHECKING:
    from citeaudit.pipeline.outcome import Outcome


def run(file: Path, options: RunOptions) -> "Outcome":
    study = load_study(file)
    with sole_run(study.outputs):
        audit = current_audit(RawStore(study.outputs.raw), options.audit_id)
        inputs = inputs_of(study, file)
        if outcome := last_outcome(study, file, audit, inputs, options):
            log.info(f"Audit {audit.audit_id} is complete, and nothing has changed since.")
        else:
            outcome = _run_flow(study, file, audit, options)
            keep_outcome(study, audit, inputs, outcome)
    beat(file)
    return outcome


def _run_flow(study: Study, file: Path, audit: Audit, options: RunOptions) -> "Outcome":
    with prefect_server(study.outputs) as wait_for_server, ExitStack() as stack:
        with step("Starting"):
            from citeaudit.pipeline.collect.collecting import Collection

            if not study.watch:  # the flow would refuse the same, but only once the server is up
                Collection(study, Audit(audit.store, audit.audit_id), options)

            from citeaudit.flows.audit import collect_open_jobs, run_audit

            stack.enter_context(helper_beside(study.outputs.scratch))  # while a core is idle
            wait_for_server()
        collect_open_jobs(file, [audit.audit_id])
        return run_audit(file, replace(options, audit_id=audit.audit_id, is_watched=True))


def serve(file: Path, port: int) -> None:
    study = load_study(file)
    with prefect_server(study.outputs, port) as wait_for_server:
        from citeaudit.flows.scheduled import serve_study
        from citeaudit.pipeline.collect.collecting import check_models

        # What would stop next month's run is better said now.
        Notifier(file).check()
        if not study.schedule.scheduler:  # its workers have keys and models of their own
            check_models(study, study.models, study.budget_usd)
        address, schedule = wait_for_server(), study.schedule
        say(f"Serving '{study.name}' at '{schedule.cron}' ({schedule.timezone}). Ctrl-C stops.")
        say(f"Prefect: {address}")
        if os.environ.get("PREFECT_HOME") == str(study.outputs.prefect):
            say(f"Its password is in {study.outputs.prefect / 'password'}.")
        serve_study(study, file)


def serve_once(file: Path) -> int:
    """Do what is due, for those who bring their own scheduler. A first audit is always due."""
    try:
        study = load_study(file)
        is_first = not all_audits(RawStore(study.outputs.raw))
        if not has_work(study, file, now(), fired=is_first):
            beat(file)
            return ExitCode.DONE
        with prefect_server(study.outputs) as wait_for_server:
            with step("Starting"):
                from citeaudit.flows.scheduled import tend

                wait_for_server()
            return int(tend(str(file), fired=is_first))
    except Exception as error:  # outside a flow, no hook would tell of it
        tell_failure(file, error)
        raise


def with_current_marts(outputs: Outputs) -> Outputs:
    """After an upgrade the marts may lack what today's code reads. Making them again is free."""
    with open_warehouse(outputs.warehouse) as db:
        is_current = db.execute(
            "from meta.builds where code_version = ?", [code_version()]
        ).fetchall()
    if not is_current:
        print("Rebuilding the warehouse, which another version of citeaudit made.", file=sys.stderr)
        for alert in rebuild(outputs).alerts:
            if alert.kind == "own_models":
                print(alert.message, alert.advice, file=sys.stderr)
    return outputs


def rebuild(outputs: Outputs, workers: Workers = ONE_PROCESS) -> "Outcome":
    """Needs no network, and so no Prefect server."""
    with step("Looking over the files"):
        verify_checksums(outputs.folder)
        refuse_traps(outputs)
    with (
        sole_run(outputs) as scratch,
        helper_beside(scratch),
        cluster_of(workers, outputs, Cluster) as cluster,
    ):
        from citeaudit.pipeline.publish.publishing import Publication
        from citeaudit.pipeline.share.replicating import with_replication

        publication = Publication(outputs, reuse=False)
        publication.build(cluster)
        publication.publish()
        return with_replication(publication.report(), outputs, scratch)
