"""The Prefect flow of one audit."""

from collections.abc import Callable
from pathlib import Path

from prefect import flow

from citeaudit.core.study.file import Study
from citeaudit.dbt_project.runner import parse_project
from citeaudit.experiments.kinds import SQL_FOLDERS
from citeaudit.flows.artifacts import leave_artifacts
from citeaudit.flows.steps import run_steps
from citeaudit.flows.tasks import TaskCluster, Unsent, as_task
from citeaudit.pipeline.collect.collecting import Collection
from citeaudit.pipeline.collect.releases import with_releases
from citeaudit.pipeline.options import RunOptions
from citeaudit.pipeline.outcome import Outcome
from citeaudit.pipeline.workers.cluster import cluster_of
from citeaudit.warehouse.audits import current_audit
from citeaudit.warehouse.raw import RawStore


def run_audit(
    study: Study,
    options: RunOptions,
    scratch: Path,
    say: Callable[[str], None],
    wait_for_server: Callable[[], None] = lambda: None,
) -> Outcome:
    audit = current_audit(RawStore(study.outputs.raw), options.audit_id)
    with cluster_of(options.workers, study.outputs, TaskCluster) as cluster:
        rostered = with_releases(study, audit, options.budget_usd)
        collection = Collection(rostered, audit, options, cluster)
        say(f"{'Resuming' if audit.exists else 'Starting'} audit {audit.audit_id}.")

        @Unsent
        def steps() -> Outcome:
            outcome = run_steps(collection, scratch, say, perform=as_task)
            leave_artifacts(study.outputs, outcome)
            return outcome

        @flow(
            name="citeaudit-audit",
            flow_run_name=f"audit-{audit.audit_id}",
            persist_result=False,
            task_runner=cluster.task_runner() if cluster else None,
        )
        def whole() -> Outcome:
            return steps.step()

        if not audit.exists:
            parse_project(SQL_FOLDERS)  # while the server starts
        wait_for_server()
        outcome: Outcome = whole()
        return outcome
