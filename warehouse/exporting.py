"""Writes marts, and a study's own tables, as Parquet or CSV files."""

from pathlib import Path
from urllib.parse import quote

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from citeaudit.core.errors import BadInputError
from citeaudit.core.spreadsheet import FORMULA
from citeaudit.core.writing import replacing
from citeaudit.warehouse.publishing import identifier, quoted
from citeaudit.warehouse.reading import OWN_SCHEMA, own_relations


def write_mart(
    db: DuckDBPyConnection, mart: str, folder: Path, kind: str, audit_id: str | None = None
) -> Path:
    return _write(db.table(mart), folder / f"{mart}.{kind}", audit_id)


def write_own_relations(
    db: DuckDBPyConnection, folder: Path, kind: str, audit_id: str | None = None
) -> None:
    """In a folder of their own, since one may have the name of a mart."""
    for name in own_relations(db):
        # Anybody can name a table, and its name must not lead out of the folder.
        path = folder / OWN_SCHEMA / f"{quote(name, safe=' ')}.{kind}"
        try:
            _write(db.sql(f"from {OWN_SCHEMA}.{identifier(name)}"), path, audit_id)
        except duckdb.Error as error:
            raise BadInputError(f"Cannot export {OWN_SCHEMA}.{name}. {error}") from None


def _write(rows: DuckDBPyRelation, path: Path, audit_id: str | None) -> Path:
    rows = rows.order("all")  # so that equal results give equal files
    if audit_id is not None and "audit_id" in rows.columns:
        rows = rows.filter(f"audit_id = {quoted(audit_id)}")
    with replacing(path) as draft:
        if path.suffix == ".parquet":
            rows.write_parquet(str(draft), compression="zstd")
        else:
            columns = zip(rows.columns, rows.types, strict=True)
            inert = ", ".join(_inert(name, str(type_)) for name, type_ in columns)
            rows.project(inert).write_csv(str(draft))
    return path


def _inert(column: str, type_: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    name = identifier(column)
    if type_ != "VARCHAR" and not type_.startswith("ENUM"):
        return name
    return f"if(regexp_matches({name}, {quoted(FORMULA)}), '''', '') || {name} as {name}"
