"""Builds a study's own dbt models on top of the published marts."""

import json
import re
import shutil
from pathlib import Path

import duckdb

from citeaudit.core.records import digest
from citeaudit.dbt_project.invocation import PROJECT, invoke
from citeaudit.dbt_project.runner import dbt_files
from citeaudit.warehouse.publishing import identifier
from citeaudit.warehouse.reading import mart_names

SCHEMA = "analysis"
_RELATIONS = f"""
    select table_name, 'table' from duckdb_tables() where schema_name = '{SCHEMA}'
    union all select view_name, 'view' from duckdb_views() where schema_name = '{SCHEMA}'
"""


def own_models_version(folder: Path) -> str:
    return digest([(path.name, path.read_bytes().hex()) for path in dbt_files(folder)])


def drop_own_models(db: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """Those built last time and those about to be. What an analyst put beside them stays."""
    db.execute("create table if not exists meta.own_models (name varchar)")
    built = db.execute("delete from meta.own_models returning name").fetchall()
    names = {name for (name,) in built} | {path.stem for path in folder.rglob("*.sql")}
    for name, kind in db.execute(_RELATIONS).fetchall():
        if name in names:
            db.execute(f"drop {kind} {SCHEMA}.{identifier(name)}")


def build_own_models(folder: Path, database: Path, scratch: Path) -> None:
    """Run and test the folder's models, to which each mart is `source('marts', NAME)`."""
    project = scratch / "own_models"
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(folder, project / "models")
    shutil.copytree(PROJECT / "macros", project / "macros")
    shutil.copytree(PROJECT / "tests" / "generic", project / "tests" / "generic")
    with duckdb.connect(database) as db:
        marts = [{"name": name} for name in mart_names(db)]
        others = set(db.execute(_RELATIONS).fetchall())
    documents = {
        "models/citeaudit_marts.yml": {"sources": [{"name": "marts", "tables": marts}]},
        "dbt_project.yml": {
            "name": "own_models",
            "profile": "citeaudit",
            "models": {
                "+schema": SCHEMA,
                "+materialized": "table",
                "+persist_docs": {"relation": True, "columns": True},
            },
        },
    }
    for name, content in documents.items():
        (project / name).write_text(json.dumps(content))  # JSON is YAML
    text = "".join(path.read_text("utf-8", "replace") for path in dbt_files(folder))
    asked_for = re.findall(r"env_var\(\W*(\w+)", text)
    invoke(["build"], project, database, project, variables={}, visible=asked_for)
    with duckdb.connect(database) as db:
        for name, _ in set(db.execute(_RELATIONS).fetchall()) - others:
            db.execute("insert into meta.own_models values (?)", [name])
