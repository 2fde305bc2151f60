"""Runs the dbt project on one DuckDB file, writing nothing into the package."""

import os
from pathlib import Path
from typing import Any, ClassVar

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest

from citeaudit.core.errors import CiteauditError

PROJECT = Path(__file__).parent


class Dbt:
    """Parsing takes seconds, so a process does it once for each name of a database."""

    _manifests: ClassVar[dict[str, bytes]] = {}

    def __init__(self, database: Path, scratch: Path, project: Path = PROJECT) -> None:
        self._database, self._scratch, self._project = database, scratch, project
        self._runner = dbtRunner()
        if project != PROJECT:
            return
        if database.stem not in self._manifests:
            self._manifests[database.stem] = self._invoke("parse").result.to_msgpack()
        # A copy, because dbt marks the models that it has compiled.
        self._runner.manifest = Manifest.from_msgpack(self._manifests[database.stem])
        self._runner.manifest.build_flat_graph()

    def build_panels(self) -> None:
        self._invoke("run", "--exclude", "tag:results")

    def build_results(self) -> None:
        self._invoke("run", "--select", "tag:results")

    def build_all(self) -> None:
        self._invoke("build")

    def write_docs(self) -> Path:
        """dbt's documentation site, as one file."""
        self._runner.manifest.write(str(self._scratch / "target" / "manifest.json"))
        self._invoke("docs", "generate", "--static", "--no-compile")
        return self._scratch / "target" / "static_index.html"

    def descriptions(self) -> list[Any]:
        """The marts as dbt knows them, with their columns."""
        nodes = self._runner.manifest.nodes.values()
        return sorted((n for n in nodes if n.schema == "marts"), key=lambda node: node.name)

    def test(self, kind: str = "data") -> int:
        """Run the tests of one kind, `data` or `unit`; return how many passed."""
        return len(self._invoke("test", "--select", f"test_type:{kind}").result)

    def _invoke(self, *command: str) -> dbtRunnerResult:
        os.environ["CITEAUDIT_DATABASE"] = str(self._database)
        outcome = self._runner.invoke(
            [
                *command,
                *("--project-dir", str(self._project), "--profiles-dir", str(PROJECT)),
                *("--target-path", str(self._scratch / "target"), "--log-path", str(self._scratch)),
                *("--log-level", "none", "--log-level-file", "none"),
                "--write-json" if command[0] == "docs" else "--no-write-json",
                *("--no-send-anonymous-usage-stats", "--no-partial-parse"),
            ]
        )
        # dbt would keep the file, and its last rows in a log beside it, for as long as we live.
        DuckDBConnectionManager.close_all_connections()
        if isinstance(outcome.exception, KeyboardInterrupt):
            raise outcome.exception
        if not outcome.success:
            faults = [
                f"{each.node.name}: {each.message}"
                for each in outcome.result or []
                if each.status in ("error", "fail")
            ]
            raise CiteauditError(
                f"dbt {command[0]} failed. {outcome.exception or ' '.join(faults)}"
            )
        return outcome
