"""Steps and workers' jobs as Prefect tasks. A task is a whole step, never a single call."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from citeaudit.pipeline.workers.cluster import Cluster

if TYPE_CHECKING:
    from distributed import Future

T = TypeVar("T")


class Unsent(Generic[T]):
    """Prefect sends workers the running flow and task, and so all that they refer to.

    That includes the study, whose alert addresses may hold tokens. This arrives empty.
    """

    def __init__(self, step: Callable[[], T]) -> None:
        self.step = step

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return object, ()


class TaskCluster(Cluster):
    """Each job is a Prefect task, which the flow's task runner gives to Dask."""

    def task_runner(self) -> Any:
        from prefect_dask.task_runners import DaskTaskRunner

        client: Any = self.client  # Dask's types allow for a client with no scheduler
        security = {"security": client.security}
        return DaskTaskRunner(address=client.scheduler.address, client_kwargs=security)

    def _submit(self, name: str, step: Callable[[], Any]) -> "Future[Any]":
        submitted: Any = _task(name, _call).submit(step)
        future: Future[Any] = submitted.wrapped_future
        return future

    def _result(self, future: "Future[Any]") -> Any:
        return future.result().result()  # Dask's result is the task's final state


def _task(name: str, function: Callable[..., T]) -> Any:
    return task(name=name.replace("_", " "), cache_policy=NO_CACHE, persist_result=False)(function)


def _call(step: Callable[[], T]) -> T:
    return step()


def as_task(step: Callable[[], T]) -> T:
    """Run a step as a task. Its inputs stay out of Prefect, which would walk and store them."""
    unsent = Unsent(step)
    result: T = _task(step.__name__, lambda: unsent.step())()
    return result
