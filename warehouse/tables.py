"""Loads rows into the `raw` schema of a build."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import duckdb
import orjson

WITHHELD = "'[withheld]'"


class Exported(str):
    """The type of a column that a bundle without texts keeps. `sql` can blank a part of it."""

    sql: str | None = None

    def keeping(self, sql: str) -> "Exported":
        self.sql = sql
        return self


LABEL, LABELS = Exported("varchar"), Exported("varchar[]")  # names and ids, and nobody's prose
Columns = Mapping[str, str]  # name to DuckDB type
Rows = Iterable[Any]  # dictionaries or dataclasses; keys that are no column are passed over


def create_table(connection: duckdb.DuckDBPyConnection, name: str, columns: Columns) -> None:
    declared = ", ".join(f'"{column}" {kind}' for column, kind in columns.items())
    connection.execute("create schema if not exists raw")
    connection.execute(f"create table if not exists raw.{name} (audit_id varchar, {declared})")


def load_table(
    connection: duckdb.DuckDBPyConnection, audit_id: str, name: str, columns: Columns, rows: Rows
) -> None:
    """Add rows to a table. They pass through a file, and so are never in memory together."""
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
        path = Path(folder) / "rows.jsonl"
        options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
        with path.open("wb") as file:
            file.writelines(orjson.dumps(row, option=options) for row in rows)
        create_table(connection, name, columns)
        connection.execute(
            f"""
            insert into raw.{name}
            select $audit_id, *
            from read_json(
                $path, columns = $columns, format = 'newline_delimited', hive_partitioning = false
            )
            """,
            {
                "audit_id": audit_id,
                "path": str(path),
                "columns": {c: str(t) for c, t in columns.items()},
            },
        )
