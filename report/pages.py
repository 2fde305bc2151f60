"""Writes each audit's report."""

from collections.abc import Iterable
from pathlib import Path

from duckdb import DuckDBPyConnection


def report_path(reports: Path, audit_id: str) -> Path:
    return reports / audit_id / "index.html"


def write_reports(db: DuckDBPyConnection, reports: Path, audit_ids: Iterable[str]) -> None:
    for audit_id in audit_ids:
        table = db.execute("from fct_estimates where audit_id = ?", [audit_id]).df().to_html()
        path = report_path(reports, audit_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(table, "utf-8")


def headlines(db: DuckDBPyConnection, audit_id: str) -> list[str]:
    query = "select count(estimate) from fct_estimates where audit_id = ?"
    return [f"{db.execute(query, [audit_id]).fetchall()[0][0]:,} estimates."]
