"""Runs the dbt project on one DuckDB file, writing nothing into the package."""

import gzip
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from platformdirs import user_cache_path

from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import digest

PROJECT = Path(__file__).parent
DATABASE_FILE = "build.duckdb"  # dbt names its catalogue after the file
_LAYERS = ("staging", "intermediate", "marts")

# Each kind of audit, with the folder of its SQL, or None if that is in this project.
Kinds = Mapping[str, Path | None]


class Dbt:
    def __init__(self, database: Path, scratch: Path, kinds: Kinds) -> None:
        self._database, self._scratch, self._kinds = database, scratch, kinds
        self.manifest = Manifest.from_msgpack(parse_project(kinds))
        self.manifest.build_flat_graph()

    def build_panels(self) -> None:
        """Build and test all that the checks and the estimators read."""
        self.run("build", "--exclude", "tag:results", "test_type:unit")

    def build_results(self) -> None:
        self.run("build", "--select", "tag:results")

    def write_docs(self) -> Path:
        """dbt's documentation site, as one file."""
        self.run("docs", "generate", "--static")
        return self._scratch / "target" / "static_index.html"

    def run(self, *command: str) -> Any:
        return invoke(command, PROJECT, self._database, self._scratch, self._kinds, self.manifest)


def parse_project(kinds: Kinds) -> bytes:
    """dbt's manifest. Parsing takes seconds, so it is kept in the user's cache folder."""
    files = _project_files(kinds)
    texts = {str(place): path.read_text("utf-8") for place, path in files.items()}
    name = digest(version("dbt-core"), version("dbt-duckdb"), list(kinds), texts)
    kept = user_cache_path("citeaudit") / f"dbt-{name}.msgpack.gz"
    with suppress(OSError, EOFError, zlib.error):
        if manifest := gzip.decompress(kept.read_bytes()):  # its checksum refuses a torn file
            return manifest
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
        project = Path(folder)
        for place, path in files.items():
            (project / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, project / place)
        settings = yaml.safe_load(texts["dbt_project.yml"])
        for layer in _LAYERS:
            settings["models"]["citeaudit"][layer] |= {kind: {"+tags": kind} for kind in kinds}
        (project / "dbt_project.yml").write_text(json.dumps(settings))  # JSON is YAML
        parsed = invoke(["parse"], project, project / DATABASE_FILE, project, kinds)
    manifest = bytes(parsed.to_msgpack())
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}")
        partial.write_bytes(gzip.compress(manifest, 1))
        partial.replace(kept)
    return manifest


def dbt_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".sql", ".yml", ".md"))


def _project_files(kinds: Kinds) -> dict[Path, Path]:
    """Each file by its place in the project, where an outside kind's files join the others."""
    files = {path.relative_to(PROJECT): path for path in dbt_files(PROJECT)}
    places = {layer: Path("models", layer) for layer in _LAYERS} | {"tests": Path("tests")}
    for kind, folder in kinds.items():
        for part, place in places.items() if folder else ():
            source = Path(folder or "", part)
            files |= {place / kind / path.relative_to(source): path for path in dbt_files(source)}
    return files


def _parts(kind: str, folder: Path | None) -> list[str]:
    """What `union_kinds` can take from a kind: `calls` if it has `int_KIND_calls`, and so on."""
    models = (folder or PROJECT).rglob(f"int_{kind}_*.sql")
    return sorted(path.stem.removeprefix(f"int_{kind}_") for path in models)


def invoke(
    command: Sequence[str],
    project: Path,
    database: Path,
    scratch: Path,
    kinds: Kinds,
    manifest: Any = None,
) -> Any:
    parts = {kind: _parts(kind, folder) for kind, folder in kinds.items()}
    arguments = [
        *command,
        *("--project-dir", str(project), "--profiles-dir", str(PROJECT)),
        *("--vars", yaml.safe_dump({"database": {"path": str(database)}, "kinds": parts})),
        *("--target-path", str(scratch / "target"), "--log-path", str(scratch)),
        *("--log-level", "none", "--log-level-file", "none"),
        "--write-json" if command[0] == "docs" else "--no-write-json",
        *("--no-send-anonymous-usage-stats", "--no-partial-parse"),
    ]
    with _without_the_users_settings():
        outcome = dbtRunner(manifest).invoke(arguments)
    # dbt would keep the file, and its last rows in a log beside it, for as long as we live.
    DuckDBConnectionManager.close_all_connections()
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if not outcome.success:
        faults = [
            f"{each.node.name}: {each.failures} rows break this test."
            if each.status == "fail"
            else f"{each.node.name}: {each.message}"
            for each in outcome.result or []
            if each.status in ("error", "fail")
        ]
        raise CiteauditError(f"dbt {command[0]} failed. {outcome.exception or ' '.join(faults)}")
    return outcome.result


@contextmanager
def _without_the_users_settings() -> Iterator[None]:
    """DBT_* variables are meant for the user's own projects, and dbt has no way to ignore them."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
