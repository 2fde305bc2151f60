"""A process beside the run. It loads dbt while the models answer, runs it, and helps to fit."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from citeaudit.core.cores import processes
from citeaudit.experiments.kinds import sql_folders

if TYPE_CHECKING:
    from citeaudit.dbt_project.runner import Dbt, Kinds

R = TypeVar("R")

_helpers: list[Executor] = []  # a build cannot carry it, since Prefect stores a flow's parameters


@contextmanager
def helper_beside() -> Iterator[None]:
    with processes(1) as process:
        process.submit(_load_dbt, sql_folders())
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


def _load_dbt(kinds: "Kinds") -> None:
    from citeaudit.dbt_project.runner import parse_project

    parse_project(kinds)


def _dbt(database: Path, kinds: "Kinds") -> "Dbt":
    from citeaudit.dbt_project.runner import Dbt

    return Dbt(database, database.parent, kinds)
