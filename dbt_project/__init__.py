from pathlib import Path
from typing import Any

from citeaudit.core.errors import CiteauditError

PROJECT = Path(__file__).parent
DATABASE_FILE = "build.duckdb"  # dbt names its catalogue after the file


class DbtError(CiteauditError):
    """`results` has one for each model and test, unless dbt stopped before it ran any."""

    def __init__(self, command: str, reason: str, results: Any = None) -> None:
        super().__init__(command, reason)
        self.command, self.reason, self.results = command, reason, results

    def __str__(self) -> str:
        return f"dbt {self.command} failed. {self.reason}"
