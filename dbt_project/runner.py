"""Runs the dbt project on one DuckDB file, writing nothing into the package."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest
from platformdirs import user_cache_path

from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import digest

PROJECT = Path(__file__).parent
DATABASE_FILE = "build.duckdb"  # dbt names its catalogue after the file


class Dbt:
    def __init__(self, database: Path, scratch: Path, project: Path = PROJECT) -> None:
        self._database, self._scratch, self._project = database, scratch, project
        self._runner = dbtRunner()
        if project == PROJECT:
            # A copy, because dbt marks the models that it has compiled.
            self._runner.manifest = Manifest.from_msgpack(parse_project())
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
        return _invoke(self._runner, command, self._project, self._database, self._scratch)


@cache
def parse_project() -> bytes:
    """dbt's manifest. Parsing takes seconds, so it is kept in the user's cache folder."""
    sources = sorted(p for p in PROJECT.rglob("*") if p.suffix in (".sql", ".yml", ".md"))
    versions = version("dbt-core"), version("dbt-duckdb")
    name = digest(versions, [(str(path), path.read_text("utf-8")) for path in sources])
    kept = user_cache_path("citeaudit") / f"dbt-{name}.msgpack.gz"
    with suppress(OSError, EOFError, zlib.error):
        if manifest := gzip.decompress(kept.read_bytes()):  # its checksum refuses a torn file
            return manifest
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
        parsed = _invoke(dbtRunner(), ["parse"], PROJECT, Path(folder, DATABASE_FILE), Path(folder))
    manifest = bytes(parsed.result.to_msgpack())
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}")
        partial.write_bytes(gzip.compress(manifest, 1))
        partial.replace(kept)
    return manifest


def _invoke(
    runner: dbtRunner, command: Sequence[str], project: Path, database: Path, scratch: Path
) -> dbtRunnerResult:
    os.environ["CITEAUDIT_DATABASE"] = str(database)
    outcome = runner.invoke(
        [
            *command,
            *("--project-dir", str(project), "--profiles-dir", str(PROJECT)),
            *("--target-path", str(scratch / "target"), "--log-path", str(scratch)),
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
        raise CiteauditError(f"dbt {command[0]} failed. {outcome.exception or ' '.join(faults)}")
    return outcome
