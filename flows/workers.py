"""Makes a Prefect task of each job that goes to a Dask worker."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.workers.cluster import Cluster

if TYPE_CHECKING:
    from distributed import Future


@task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False, retries=0)
def on_worker(name: str, job: Callable[[], Any]) -> Any:
    return job()


class TaskCluster(Cluster):
    def __init__(self, client: Any, outputs: Outputs) -> None:
        from prefect_dask.task_runners import DaskTaskRunner

        super().__init__(client, outputs)
        security = {"security": client.security}
        runner = DaskTaskRunner(address=client.scheduler.address, client_kwargs=security)
        self._runner: Any = runner.__enter__()

    def close(self) -> None:
        self._runner.__exit__(None, None, None)

    def _submit(self, name: str, step: Callable[[], Any]) -> "Future[Any]":
        submitted = self._runner.submit(on_worker, {"name": name, "job": step})
        future: Future[Any] = submitted.wrapped_future
        return future

    def _result(self, future: "Future[Any]") -> Any:
        return future.result().result()  # Dask's result is the task's final state
