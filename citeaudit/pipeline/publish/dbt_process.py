"""Runs dbt in a process beside the run, where it can load while the models answer."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from citeaudit.core.cores import processes
from citeaudit.experiments.kinds import sql_folders

_Kinds = dict[str, Path | None]
_beside: list[Executor] = []


@contextmanager
def dbt_beside() -> Iterator[None]:
    """Outside this, as on a worker, dbt runs in the process that calls it."""
    with processes(1) as process:
        process.submit(_load, sql_folders())
        _beside.append(process)
        try:
            yield
        finally:
            _beside.remove(process)


def run_dbt(
    method: str, database: Path, *arguments: Any, meanwhile: Callable[[], object] = lambda: None
) -> None:
    """Call that method of `Dbt`."""
    if not _beside:
        _run(method, database, sql_folders(), *arguments)
        return
    running = _beside[-1].submit(_run, method, database, sql_folders(), *arguments)
    meanwhile()
    running.result()


def _load(kinds: _Kinds) -> None:
    from citeaudit.dbt_project.runner import parse_project

    parse_project(kinds)


def _run(method: str, database: Path, kinds: _Kinds, *arguments: Any) -> None:
    from citeaudit.dbt_project.runner import Dbt

    getattr(Dbt(database, database.parent, kinds), method)(*arguments)
