"""A process beside the run. It loads dbt while the models answer, runs it, and helps to fit."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from citeaudit.core.cores import explaining_kills, processes
from citeaudit.dbt_project import DATABASE_FILE
from citeaudit.experiments.kinds import sql_folders

if TYPE_CHECKING:
    from citeaudit.dbt_project.runner import Dbt, Kinds

R = TypeVar("R")

_helpers: list[Executor] = []  # a build cannot carry it, since Prefect stores a flow's parameters


@contextmanager
def helper_beside(scratch: Path) -> Iterator[None]:
    """The command line starts it before the flow does, and the flow then keeps that one."""
    if _helpers:
        with explaining_kills():
            yield
        return
    with processes(1) as process:
        process.submit(_load_dbt, scratch / "helper", sql_folders())
        _helpers.append(process)
        try:
            yield
        finally:
            _helpers.remove(process)


def begin(job: Callable[..., R], *arguments: Any) -> Callable[[], R]:
    """Returns a function that waits for the job or, where there is no helper, does it."""
    return _helpers[-1].submit(job, *arguments).result if _helpers else partial(job, *arguments)


def build_panels(database: Path, kinds: "Kinds", unused_kinds: list[str]) -> None:
    _dbt(database, kinds).build_panels(unused_kinds)


def build_results(database: Path, kinds: "Kinds") -> None:
    _dbt(database, kinds).build_results()


def _load_dbt(folder: Path, kinds: "Kinds") -> None:
    """dbt's first command takes a second longer than the next, so it gets one that does nothing."""
    folder.mkdir(exist_ok=True)
    _dbt(folder / DATABASE_FILE, kinds).run("build", "--select", "tag:nothing")


def _dbt(database: Path, kinds: "Kinds") -> "Dbt":
    from citeaudit.dbt_project.runner import Dbt

    return Dbt(database, database.parent, kinds)
