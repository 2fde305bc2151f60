"""Runs the dbt project on one DuckDB file, writing nothing into the package."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from dbt.contracts.graph.manifest import Manifest
from platformdirs import user_cache_path

from citeaudit.core.records import digest
from citeaudit.dbt_project.invocation import PROJECT, invoke

DATABASE_FILE = "build.duckdb"  # dbt names its catalogue after the file
_LAYERS = ("staging", "intermediate", "marts")
_parsed: dict[str, bytes] = {}  # for a cache folder that cannot be written

# Each kind of audit, with the folder of its SQL, or None if that is in this project.
Kinds = Mapping[str, Path | None]


class Dbt:
    def __init__(self, database: Path, scratch: Path, kinds: Kinds) -> None:
        self._database, self._scratch, self._variables = database, scratch, _variables(kinds)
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
        return invoke(
            command, PROJECT, self._database, self._scratch, self._variables, self.manifest
        )


def parse_project(kinds: Kinds) -> bytes:
    """dbt's manifest. Parsing takes seconds, so it is kept in the user's cache folder."""
    texts = _project_texts(kinds)
    name = digest(version("dbt-core"), version("dbt-duckdb"), list(kinds), texts)
    kept = user_cache_path("citeaudit") / f"dbt-{name}.msgpack.gz"
    with suppress(OSError, EOFError, zlib.error):
        if manifest := gzip.decompress(kept.read_bytes()):  # its checksum refuses a torn file
            return manifest
    if name not in _parsed:
        _parsed[name] = _parse(texts, kinds)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}")
        partial.write_bytes(gzip.compress(_parsed[name], 1))
        partial.replace(kept)
    return _parsed[name]


def _parse(texts: Mapping[str, str], kinds: Kinds) -> bytes:
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
        project = Path(folder)
        for place, text in texts.items():
            (project / place).parent.mkdir(parents=True, exist_ok=True)
            (project / place).write_text(text, "utf-8")
        parsed = invoke(["parse"], project, project / DATABASE_FILE, project, _variables(kinds))
    return bytes(parsed.to_msgpack())


def dbt_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".sql", ".yml", ".md"))


def _project_texts(kinds: Kinds) -> dict[str, str]:
    """The project's files by their place, with those of outside kinds and a tag for each kind."""
    files = {path.relative_to(PROJECT): path for path in dbt_files(PROJECT)}
    places = {layer: Path("models", layer) for layer in _LAYERS} | {"tests": Path("tests")}
    for kind, folder in kinds.items():
        if folder:
            files |= {
                place / kind / path.relative_to(folder / part): path
                for part, place in places.items()
                for path in dbt_files(folder / part)
            }
    texts = {str(place): path.read_text("utf-8") for place, path in files.items()}
    settings = yaml.safe_load(texts["dbt_project.yml"])
    for layer in _LAYERS:
        settings["models"]["citeaudit"][layer] |= {kind: {"+tags": kind} for kind in kinds}
    return texts | {"dbt_project.yml": yaml.safe_dump(settings)}


def _variables(kinds: Kinds) -> dict[str, dict[str, list[str]]]:
    """The variable from which `union_kinds` learns which models `int_KIND_...` each kind has."""
    models = {
        kind: (folder or PROJECT).rglob(f"int_{kind}_*.sql") for kind, folder in kinds.items()
    }
    return {"kinds": {kind: sorted(p.stem for p in paths) for kind, paths in models.items()}}
