"""Runs the dbt project on one DuckDB file, writing nothing into the package."""

import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from dbt.contracts.graph.manifest import Manifest

from citeaudit.core.caches import cached_bytes
from citeaudit.core.records import digest
from citeaudit.dbt_project import DATABASE_FILE, PROJECT
from citeaudit.dbt_project.invocation import invoke

_LAYERS = ("staging", "intermediate", "marts")
_parsed: dict[str, bytes] = {}

# Each kind of audit, with the folder of its SQL, or None if that is in this project.
Kinds = Mapping[str, Path | None]


class Dbt:
    def __init__(self, database: Path, scratch: Path, kinds: Kinds) -> None:
        self._database, self._scratch, self._variables = database, scratch, _variables(kinds)
        self.manifest = Manifest.from_msgpack(parse_project(kinds))
        self.manifest.build_flat_graph()

    def build_panels(self, unused_kinds: Sequence[str] = ()) -> None:
        """Build and test all that the checks and the estimators read."""
        # Shared marts read every kind's intermediate tables, so those are always built.
        left_empty = (
            f"tag:{kind},config.{setting}"
            for kind in unused_kinds
            for setting in ("schema:marts", "materialized:ephemeral")
        )
        excluded = ("tag:results", "test_type:unit", *left_empty)
        self.run("build", "--exclude", *excluded, unused_kinds=list(unused_kinds))

    def build_results(self) -> None:
        self.run("build", "--select", "tag:results")

    def write_docs(self) -> Path:
        """dbt's documentation site, as one file."""
        self.run("docs", "generate", "--static")
        return self._scratch / "target" / "static_index.html"

    def run(self, *command: str, **variables: object) -> Any:
        variables |= self._variables
        return invoke(command, PROJECT, self._database, self._scratch, variables, self.manifest)


def parse_project(kinds: Kinds) -> bytes:
    """dbt's manifest. Parsing takes seconds, so it is kept in the user's cache folder."""
    texts = _project_texts(kinds)
    name = digest(version("dbt-core"), version("dbt-duckdb"), list(kinds), texts)
    if name not in _parsed:
        _parsed[name] = cached_bytes(f"dbt-{name}.msgpack", lambda: _parse(texts, kinds))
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
