"""Writes marts as Parquet or CSV files."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from citeaudit.core.spreadsheet import FORMULA
from citeaudit.core.writing import replacing
from citeaudit.warehouse.publishing import quoted


def write_mart(
    db: DuckDBPyConnection, mart: str, folder: Path, kind: str, audit_id: str | None = None
) -> Path:
    path = folder / f"{mart}.{kind}"
    rows = db.table(mart).order("all")  # so that equal results give equal files
    if audit_id is not None:
        rows = rows.filter(f"audit_id = {quoted(audit_id)}")
    with replacing(path) as draft:
        if kind == "parquet":
            rows.write_parquet(str(draft), compression="zstd")
        else:
            columns = zip(rows.columns, rows.types, strict=True)
            inert = ", ".join(_inert(name, str(type_)) for name, type_ in columns)
            rows.project(inert).write_csv(str(draft))
    return path


def _inert(column: str, type_: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if type_ != "VARCHAR":
        return f'"{column}"'
    prefix = f"""if(regexp_matches("{column}", {quoted(FORMULA)}), '''', '')"""
    return f'{prefix} || "{column}" as "{column}"'
