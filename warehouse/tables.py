"""Loads rows into the `raw` schema of a build."""

import glob
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import orjson

from citeaudit.warehouse.publishing import quoted

WITHHELD = "'[withheld]'"


class Exported(str):
    """The type of a column that a bundle without texts keeps. `sql` can blank a part of it."""

    sql: str | None = None

    def keeping(self, sql: str) -> "Exported":
        self.sql = sql
        return self


class Query(str):
    """Rows that DuckDB can make by itself, as SQL."""


LABEL, LABELS = Exported("varchar"), Exported("varchar[]")  # names and ids, and nobody's prose
Columns = Mapping[str, str]  # name to DuckDB type
Rows = Query | Iterable[Any]  # dictionaries or dataclasses; keys that are no column are left out


def create_table(connection: duckdb.DuckDBPyConnection, name: str, columns: Columns) -> None:
    declared = ", ".join(f'"{column}" {kind}' for column, kind in columns.items())
    connection.execute("create schema if not exists raw")
    connection.execute(f"create table if not exists raw.{name} (audit_id varchar, {declared})")


def load_table(
    connection: duckdb.DuckDBPyConnection, audit_id: str, name: str, columns: Columns, rows: Rows
) -> None:
    create_table(connection, name, columns)
    with _query_of(rows, columns) as query:
        names = ", ".join(f'"{column}"' for column in columns)
        connection.execute(f"insert into raw.{name} select ?, {names} from ({query})", [audit_id])


def load_temporary(
    connection: duckdb.DuckDBPyConnection, name: str, columns: Columns, rows: Rows
) -> None:
    """A table for a `Query` to read."""
    with _query_of(rows, columns) as query:
        connection.execute(f"create or replace temp table {name} as {query}")


def write_rows(path: Path, rows: Iterable[Any]) -> None:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row, option=options) for row in rows)


def rows_in(paths: Iterable[Path], columns: Columns) -> Query:
    """Of files that `write_rows` wrote."""
    files = ", ".join(quoted(glob.escape(str(path))) for path in paths)
    types = ", ".join(f"{quoted(name)}: {quoted(kind)}" for name, kind in columns.items())
    options = "format = 'newline_delimited', hive_partitioning = false"
    return Query(f"from read_json([{files}], columns = {{{types}}}, {options})")


@contextmanager
def _query_of(rows: Rows, columns: Columns) -> Iterator[Query]:
    """Rows pass through a file, and so are never in memory together."""
    if isinstance(rows, Query):
        yield rows
        return
    with tempfile.TemporaryDirectory(prefix="citeaudit-") as folder:
        write_rows(path := Path(folder, "rows.jsonl"), rows)
        yield rows_in([path], columns)
