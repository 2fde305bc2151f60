"""Builds a study's own dbt models on top of the published marts."""

import json
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb

from citeaudit.core.errors import BadInputError
from citeaudit.core.records import digest
from citeaudit.core.user_text import one_line, read_text
from citeaudit.dbt_project import PROJECT, DbtError
from citeaudit.warehouse.publishing import identifier
from citeaudit.warehouse.reading import OWN_SCHEMA, mart_names, own_relations

_SUFFIXES = (".sql", ".py", ".yml", ".yaml", ".md")
_RECORD_OF_BUILT = """
    create schema if not exists meta;
    create table if not exists meta.own_models (name varchar)
"""


def own_models_version(folder: Path) -> str:
    return digest([(path.name, path.read_bytes().hex()) for path in _files(folder)])


def drop_own_models(db: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """Those built last time and those about to be. What an analyst put beside them stays."""
    db.execute(_RECORD_OF_BUILT)
    built = db.execute("delete from meta.own_models returning name").fetchall()
    _drop(db, {name for (name,) in built} | {path.stem for path in folder.rglob("*.sql")})


def build_own_models(folder: Path, database: Path, scratch: Path) -> list[str]:
    """Run and test the folder's models, to which each mart is `source('marts', NAME)`.

    A model that fails is left out, and so are those that depend on it. Returns a line on each.
    """
    from citeaudit.dbt_project.invocation import fault_of, invoke  # most studies never need it

    with duckdb.connect(database) as db:
        marts, others = mart_names(db), own_relations(db)
    project = _write_project(scratch / "own_models", folder.name, marts)
    faults, asked_for = [], []
    for path in _files(folder):
        copy = project / path.relative_to(folder.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            copy.write_text(text := read_text(path), "utf-8")
            asked_for += _variables(text)
        except BadInputError as error:
            faults.append(str(error))

    results = None
    while results is None:
        try:
            results = invoke(["build"], project, database, project, {}, visible=asked_for)
        except DbtError as error:
            results = error.results
            if results is None:  # dbt builds nothing while one file does not parse
                faults.append(_set_aside(error, project / folder.name, marts))

    failed = [each for each in results if each.status in ("error", "fail")]
    faults += [f"{each.node.original_file_path}: {fault_of(each)}" for each in failed]
    faults += [
        f"{each.node.original_file_path} was skipped, because something that it reads failed."
        for each in results
        if each.status == "skipped" and each.node.resource_type == "model"
    ]
    with duckdb.connect(database) as db:
        _drop(db, set(_spoiled(failed, results)))
        db.execute(_RECORD_OF_BUILT)
        for name in own_relations(db).keys() - others.keys():
            db.execute("insert into meta.own_models values (?)", [name])
    return [one_line(fault) for fault in faults]


def _files(folder: Path) -> list[Path]:
    """Not the hidden copies that editors and notebooks keep, which dbt would take for models."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix in _SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def _write_project(project: Path, models: str, marts: Sequence[str]) -> Path:
    """Its models' folder has the name of the user's, so that dbt's errors give the user's paths."""
    shutil.rmtree(project, ignore_errors=True)
    # Our way of making a table runs no hooks, and users' models are owed dbt's own.
    shutil.copytree(
        PROJECT / "macros", project / "macros", ignore=shutil.ignore_patterns("table.sql")
    )
    shutil.copytree(PROJECT / "tests" / "generic", project / "tests" / "generic")
    (project / "sources").mkdir()
    documents = {
        "sources/marts.yml": {
            "sources": [{"name": "marts", "tables": [{"name": name} for name in marts]}]
        },
        "dbt_project.yml": {
            "name": "own_models",
            "profile": "citeaudit",
            "model-paths": [models, "sources"],
            "models": {
                "+schema": OWN_SCHEMA,
                "+materialized": "table",
                "+persist_docs": {"relation": True, "columns": True},
            },
        },
    }
    for name, content in documents.items():
        (project / name).write_text(json.dumps(content))  # JSON is YAML
    return project


def _set_aside(error: DbtError, models: Path, marts: Collection[str]) -> str:
    """Takes out of the project the file that the error is about. Raises it if there is none."""
    message = error.reason
    path = next((path for path in _files(models) if _is_about(message, path, models)), None)
    if path is None:
        raise error
    path.unlink()
    if wanted := re.search(r"depends on a node named '(\w+)'", message):
        name = wanted[1]
        message = (
            f"{name} is a mart, so write source('marts', '{name}') in place of ref()."
            if name in marts
            else f"it reads the model '{name}', which is missing or has failed."
        )
    return f"{path.relative_to(models.parent).as_posix()}: {message}"


def _is_about(message: str, path: Path, models: Path) -> bool:
    """dbt names a file by its path, but a cycle by its models and a variable by itself."""
    if unset := re.search(r"Env var required but not provided: '(\w+)'", message):
        return unset[1] in _variables(path.read_text("utf-8"))
    if "Found a cycle" in message:
        return path.suffix == ".sql" and path.stem in re.findall(r"own_models\.(\w+)", message)
    inner = path.relative_to(models).as_posix()
    return f"{models.name}/{inner}" in message or f"own_models: {inner}" in message


def _variables(text: str) -> list[str]:
    return re.findall(r"env_var\(\W*(\w+)", text)


def _spoiled(failed: Sequence[Any], results: Sequence[Any]) -> Iterator[str]:
    """The tables of the models that failed, or that one of their own tests failed."""
    ids = {getattr(each.node, "attached_node", each.node.unique_id) for each in failed}
    return (each.node.alias for each in results if each.node.unique_id in ids)


def _drop(db: duckdb.DuckDBPyConnection, names: Collection[str]) -> None:
    for name, kind in own_relations(db).items():
        if name in names:
            db.execute(f"drop {kind} {OWN_SCHEMA}.{identifier(name)}")
