"""Finds a study's file, and names what lies beside it."""

from dataclasses import dataclass
from pathlib import Path

from citeaudit.core.errors import BadInputError

STUDY_FILE = "study.toml"


def study_file(path: Path) -> Path:
    file = path.absolute() / STUDY_FILE if path.is_dir() else path.absolute()
    if not file.is_file():
        raise BadInputError(f"There is no study file at {file}. `citeaudit init DIR` writes one.")
    return file


@dataclass(frozen=True)
class Outputs:
    folder: Path

    @property
    def raw(self) -> Path:
        return self.folder / "raw"

    @property
    def warehouse(self) -> Path:
        return self.folder / "warehouse.duckdb"

    @property
    def reports(self) -> Path:
        return self.folder / "reports"

    @property
    def own_models(self) -> Path:
        return self.folder / "dbt_models"

    @property
    def work(self) -> Path:
        """The lock and scratch files. Safe to delete while nothing runs."""
        return self.folder / ".citeaudit"

    @property
    def scratch(self) -> Path:
        """It belongs to whoever holds the lock."""
        return self.work / "scratch"

    @property
    def draft(self) -> Path:
        """The next warehouse, until it is renamed over the published one."""
        return self.scratch / self.warehouse.name

    @property
    def prefect(self) -> Path:
        """The history of runs, and the password of the server that keeps it."""
        return self.work / "prefect"

    @property
    def last_outcome(self) -> Path:
        """What a run says if nothing has changed since the last."""
        return self.work / "outcome.gz"

    @property
    def running(self) -> Path:
        """A run's mark, which outlives it only if it is killed."""
        return self.work / "running"
