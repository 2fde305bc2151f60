"""Loads rows into the `raw` schema of a build."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import duckdb
import orjson

Columns = Mapping[str, str]  # name to DuckDB type
Rows = Iterable[Any]  # dictionaries or dataclasses; keys that are no column are passed over


def load_table(
    connection: duckdb.DuckDBPyConnection, audit_id: str, name: str, columns: Columns, rows: Rows
) -> None:
    """Rows pass through a JSON Lines file, so that they need never be in memory together."""
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
        path = Path(folder) / "rows.jsonl"
        options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
        with path.open("wb") as file:
            file.writelines(orjson.dumps(row, option=options) for row in rows)
        connection.execute("create schema if not exists raw")
        connection.execute(
            f"""
            create table raw.{name} as
            select $audit_id::varchar as audit_id, *
            from read_json(
                $path, columns = $columns, format = 'newline_delimited', hive_partitioning = false
            )
            """,
            {"audit_id": audit_id, "path": str(path), "columns": dict(columns)},
        )
