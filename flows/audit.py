"""The flow of one audit, and the subflow that builds its marts.

Flows get paths and names, never the study itself, so that no secret reaches Prefect. Nothing here
retries: the engine and the lookups retry their own requests, and a stopped audit must stay so.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import FailedRun
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from citeaudit.core.errors import StoppedEarlyError, explained
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.flows.telling import alert_on_failure, close_killed_run, ending, leave_artifacts
from citeaudit.flows.workers import TaskCluster
from citeaudit.ingest.calls.engine import Asking
from citeaudit.ingest.calls.worklist import Worklist
from citeaudit.pipeline import log
from citeaudit.pipeline.collect.collecting import Collection, Leftovers
from citeaudit.pipeline.notify.alerting import tell_outcome
from citeaudit.pipeline.notify.digests import tell_digest
from citeaudit.pipeline.notify.failures import marked_as_running
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.options import RunOptions
from citeaudit.pipeline.outcome import Outcome
from citeaudit.pipeline.progress import progress_of
from citeaudit.pipeline.publish.alert_marts import publish_alert_marts
from citeaudit.pipeline.publish.building import COMPARING, FITTING, Build
from citeaudit.pipeline.publish.helper import helper_beside
from citeaudit.pipeline.publish.publishing import Publication
from citeaudit.pipeline.state import current_audit, with_open_jobs
from citeaudit.pipeline.studies import load_study
from citeaudit.pipeline.workers.cluster import cluster_of
from citeaudit.warehouse.raw import RawStore

# Stated, so that the defaults of a user's Prefect profile change nothing.
ONCE: dict[str, Any] = {"retries": 0, "persist_result": False}
_step = task(cache_policy=NO_CACHE, **ONCE)

plan = _step(Collection.plan)
enrich = _step(Collection.enrich)
publish = _step(Publication.publish)
report = _step(Publication.report)
fitting, comparing = list(map(_step, FITTING)), list(map(_step, COMPARING))


@task(task_run_name="ask {work.model.name}", cache_policy=NO_CACHE, **ONCE)
async def ask(work: Worklist, asking: Asking) -> State[Any]:
    await asking()
    if work.open_count:
        return Failed(name="Stopped", message=work.stop.message if work.stop else "Interrupted.")
    return Completed(message=", ".join(f"{n:,} {status}" for status, n in work.closed.items()))


@_step
def prepare(collection: Collection) -> None:
    collection.prepare()


@_step
def notify(study: Path, outcome: Outcome) -> None:
    tell_outcome(study, outcome.audit_id, outcome.alerts)
    tell_digest(study, outcome)


@flow(name="citeaudit-build", flow_run_name="build-{job.audit_id}", **ONCE)
def build(job: Build) -> None:
    for step in comparing if job.is_fitted else fitting + comparing:
        step(job)


@flow(
    name="citeaudit-audit",
    flow_run_name="audit-{options.audit_id}",
    on_failure=[alert_on_failure],
    on_crashed=[alert_on_failure],
    **ONCE,
)
def audit(study: Path, options: RunOptions) -> State[Any]:
    """Ask the models, then build, check and publish. The caller holds the study's lock."""
    try:
        close_killed_run(study)
        return ending(_take_steps(study, options))
    except Exception as error:
        if not isinstance(stop := explained(error), StoppedEarlyError):
            raise
        return Failed(name="Stopped", message=str(stop), data=stop)


def run_audit(study: Path, options: RunOptions) -> Outcome:
    """An audit that was published gives its outcome, in whichever state its flow ended."""
    result: Any = audit(study, options, return_state=True).result(raise_on_failure=False)
    if not isinstance(result, Outcome):
        raise result
    return result


def collect_open_jobs(study: Path, but: list[str]) -> None:
    """Those of other audits. Trouble there raises its own alert, and holds nothing else up."""
    for audit_id in with_open_jobs(RawStore(Outputs(study_file(study).parent).raw), but):
        log.info(f"Audit {audit_id} has batch jobs to collect. No call is made for it.")
        audit(study, RunOptions(audit_id, only_open_jobs=True), return_state=True)


def _take_steps(file: Path, options: RunOptions) -> Outcome:
    study = load_study(file)
    Notifier(file).check()
    outputs, record = study.outputs, current_audit(RawStore(study.outputs.raw), options.audit_id)
    with (
        marked_as_running(outputs, record.audit_id, str(flow_run.id)),
        helper_beside(outputs.scratch),
        cluster_of(options.workers, outputs, TaskCluster) as cluster,
    ):
        collection = (Leftovers if options.only_open_jobs else Collection)(study, record, options)
        log.info(f"{'Resuming' if record.exists else 'Starting'} audit {record.audit_id}.")
        prepare(collection)
        plan(collection)
        collection.ask(cluster, run_model=_ask)
        while plan(collection):  # a later stage is planned from the answers to an earlier one
            collection.ask(cluster, run_model=_ask)
        enrich(collection)
        progress_of(record, list(study.models))  # so that `status` need not count them

        log.info("Building and checking the marts.")
        publication = Publication(outputs, record.audit_id)
        publication.build(cluster, build)
        publish(publication)
        outcome: Outcome = report(publication)
        notify(file, outcome)
        publish_alert_marts(outputs)
        leave_artifacts(outputs, outcome)
        return outcome


async def _ask(work: Worklist, asking: Asking) -> None:
    with suppress(FailedRun):  # one model has stopped, and the others go on
        await ask(work, asking)
