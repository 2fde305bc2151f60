"""The Prefect flow of one audit. A task is a whole step, never a single call."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from citeaudit.flows.collecting import Collection
from citeaudit.flows.outcome import Outcome
from citeaudit.flows.steps import run_steps

T = TypeVar("T")


def as_task(step: Callable[[], T]) -> T:
    """Run a step as a task. Its inputs stay out of Prefect, which would walk and store them."""

    @task(name=step.__name__.replace("_", " "), cache_policy=NO_CACHE, persist_result=False)
    def run() -> T:
        return step()

    result: T = run()
    return result


def run_audit(collection: Collection, scratch: Path, say: Callable[[str], None]) -> Outcome:
    audit_id = collection.audit.audit_id

    @flow(name="citeaudit-audit", flow_run_name=f"audit-{audit_id}", persist_result=False)
    def audit() -> Outcome:
        return run_steps(collection, scratch, say, perform=as_task)

    outcome: Outcome = audit()
    return outcome
