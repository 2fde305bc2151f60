"""The Prefect flow of one audit. A task is a whole step, never a single call."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from citeaudit.core.study.file import Study
from citeaudit.dbt_project.runner import parse_project
from citeaudit.flows.artifacts import leave_artifacts
from citeaudit.flows.cluster import Cluster, cluster_of
from citeaudit.flows.collecting import Collection
from citeaudit.flows.options import RunOptions
from citeaudit.flows.outcome import Outcome
from citeaudit.flows.releases import with_releases
from citeaudit.flows.steps import run_steps
from citeaudit.warehouse.audits import current_audit
from citeaudit.warehouse.raw import RawStore

if TYPE_CHECKING:
    from distributed import Future

T = TypeVar("T")


class _Unsent(Generic[T]):
    """Prefect sends workers the running flow and task, and so all that they refer to.

    That includes the study, whose alert addresses may hold tokens. This arrives empty.
    """

    def __init__(self, step: Callable[[], T]) -> None:
        self.step = step

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return object, ()


class _TaskCluster(Cluster):
    """Each job is a Prefect task, which the flow's task runner gives to Dask."""

    def task_runner(self) -> Any:
        from prefect_dask import DaskTaskRunner

        address, security = self.client.scheduler.address, self.client.security
        return DaskTaskRunner(address=address, client_kwargs={"security": security})

    def _submit(self, name: str, step: Callable[[], Any]) -> "Future[Any]":
        submitted: Any = _task(name, _call).submit(step)
        future: Future[Any] = submitted.wrapped_future
        return future

    def _result(self, future: "Future[Any]") -> Any:
        return future.result().result()  # Dask's result is the task's final state


def _task(name: str, function: Callable[..., T]) -> Any:
    return task(function, name=name.replace("_", " "), cache_policy=NO_CACHE, persist_result=False)


def _call(step: Callable[[], T]) -> T:
    return step()


def as_task(step: Callable[[], T]) -> T:
    """Run a step as a task. Its inputs stay out of Prefect, which would walk and store them."""
    unsent = _Unsent(step)
    result: T = _task(step.__name__, lambda: unsent.step())()
    return result


def run_audit(
    study: Study,
    options: RunOptions,
    scratch: Path,
    say: Callable[[str], None],
    wait_for_server: Callable[[], None] = lambda: None,
) -> Outcome:
    audit = current_audit(RawStore(study.outputs.raw), options.audit_id)
    with cluster_of(options.workers, study.outputs, _TaskCluster) as cluster:
        rostered = with_releases(study, audit, options.budget_usd)
        collection = Collection(rostered, audit, options, cluster)
        say(f"{'Resuming' if audit.exists else 'Starting'} audit {audit.audit_id}.")

        @_Unsent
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
            parse_project()  # while the server starts
        wait_for_server()
        outcome: Outcome = whole()
        return outcome
