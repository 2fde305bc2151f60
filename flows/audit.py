"""The Prefect flow of one audit. A task is a whole step, never a single call."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from citeaudit.core.study.file import Study
from citeaudit.dbt_project.runner import parse_project
from citeaudit.flows.artifacts import leave_artifacts
from citeaudit.flows.collecting import Collection
from citeaudit.flows.options import RunOptions
from citeaudit.flows.outcome import Outcome
from citeaudit.flows.releases import with_releases
from citeaudit.flows.steps import run_steps
from citeaudit.warehouse.audits import current_audit
from citeaudit.warehouse.raw import RawStore

T = TypeVar("T")


def as_task(step: Callable[[], T]) -> T:
    """Run a step as a task. Its inputs stay out of Prefect, which would walk and store them."""

    @task(name=step.__name__.replace("_", " "), cache_policy=NO_CACHE, persist_result=False)
    def run() -> T:
        return step()

    result: T = run()
    return result


def run_audit(
    study: Study,
    options: RunOptions,
    scratch: Path,
    say: Callable[[str], None],
    wait_for_server: Callable[[], None] = lambda: None,
) -> Outcome:
    audit = current_audit(RawStore(study.outputs.raw), options.audit_id)
    collection = Collection(with_releases(study, audit, options.budget_usd), audit, options)
    say(f"{'Resuming' if audit.exists else 'Starting'} audit {audit.audit_id}.")

    @flow(name="citeaudit-audit", flow_run_name=f"audit-{audit.audit_id}", persist_result=False)
    def whole() -> Outcome:
        outcome = run_steps(collection, scratch, say, perform=as_task)
        leave_artifacts(study.outputs, outcome)
        return outcome

    if not audit.exists:
        parse_project()  # while the server starts
    wait_for_server()
    outcome: Outcome = whole()
    return outcome
