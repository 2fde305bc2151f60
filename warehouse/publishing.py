"""Assembles checked builds in a scratch file, then renames it over the warehouse."""

import os
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import duckdb

from citeaudit.core.errors import CiteauditError
from citeaudit.core.study.location import Outputs


def quoted(text: str) -> str:
    """An SQL string, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


class Draft:
    """The next warehouse. Nobody sees it until `publish`."""

    def __init__(self, outputs: Outputs, code_version: str, *, reuse: bool = True) -> None:
        self._warehouse, self._code_version = outputs.warehouse, code_version
        self._has_changed = False
        self.path = outputs.draft
        self.fingerprints = self._copy_published() if reuse else {}
        if not self.fingerprints:
            self.path.unlink(missing_ok=True)

    def replace_audit(self, audit_id: str, fingerprint: str, build: Path) -> None:
        self.drop_audits([audit_id])
        # From the build's side, because a file that dbt has not quite let go cannot be attached.
        with duckdb.connect(build) as db:
            db.execute(f"attach {quoted(str(self.path))} as draft; use draft")
            db.begin()
            db.execute("create schema if not exists marts; create schema if not exists meta")
            present = _marts(db, "draft")
            for table in _marts(db, build.stem):
                if table not in present:
                    _create_like(db, build.stem, table)
                db.execute(f"insert into marts.{table} by name from {build.stem}.marts.{table}")
            db.execute(
                "create table if not exists meta.builds "
                "(audit_id varchar, fingerprint varchar, code_version varchar)"
            )
            db.execute(
                "insert into meta.builds values (?, ?, ?)",
                [audit_id, fingerprint, self._code_version],
            )
            db.commit()
            db.execute(f"use {build.stem}; detach draft")
        self.fingerprints[audit_id] = fingerprint
        self._has_changed = True

    def drop_audits(self, audit_ids: Collection[str]) -> None:
        for audit_id in self.fingerprints.keys() & set(audit_ids):
            with duckdb.connect(self.path) as db:
                tables = db.execute(
                    "select schema_name, table_name from duckdb_columns() where column_name = "
                    "'audit_id' and schema_name in ('marts', 'meta') and table_oid in "
                    "(select table_oid from duckdb_tables())"
                ).fetchall()
                for schema, table in tables:
                    db.execute(f'delete from {schema}."{table}" where audit_id = ?', [audit_id])
            del self.fingerprints[audit_id]
            self._has_changed = True

    def renew(self, part: str, version: str) -> bool:
        """Note the version of a part that belongs to no audit. True if it had another."""
        with duckdb.connect(self.path) as db:
            db.execute("create table if not exists meta.parts (part varchar, version varchar)")
            if db.execute(
                "from meta.parts where (part, version) = (?, ?)", [part, version]
            ).fetchall():
                return False
            db.execute("delete from meta.parts where part = ?", [part])
            db.execute("insert into meta.parts values (?, ?)", [part, version])
        self._has_changed = True
        return True

    def replace_rows(self, mart: str, rows: Iterable[dict[str, Any]], key: Sequence[str]) -> None:
        """For a mart that dbt leaves empty, and whose key it therefore cannot test."""
        rows = list(rows)
        keys = {tuple(row[name] for name in key) for row in rows}
        if len(keys) < len(rows) or any(None in each for each in keys):
            raise CiteauditError(f"{', '.join(key)} do not identify the rows of {mart}.")
        with duckdb.connect(self.path) as db:
            db.execute(f"delete from marts.{mart}")
            for row in rows:
                values = ", ".join(f"${name} as {name}" for name in row)
                db.execute(f"insert into marts.{mart} by name select {values}", row)

    def publish(self) -> None:
        if not self._has_changed:
            return
        with self.path.open("rb+") as file:
            os.fsync(file.fileno())
        # A log left by a session on the old file would be replayed into the new one.
        Path(f"{self._warehouse}.wal").unlink(missing_ok=True)
        self.path.replace(self._warehouse)

    def _copy_published(self) -> dict[str, str]:
        """Start from the published audits. The file is copied, never opened: it may be in use."""
        try:
            shutil.copyfile(self._warehouse, self.path)
            with duckdb.connect(self.path) as db:
                query = "select audit_id, fingerprint from meta.builds where code_version = ?"
                return dict(db.execute(query, [self._code_version]).fetchall())
        except (FileNotFoundError, duckdb.Error):  # it is derived, so it is simply made again
            return {}


def _marts(db: duckdb.DuckDBPyConnection, database: str) -> list[str]:
    query = (
        "select table_name from duckdb_tables() where database_name = ? and schema_name = 'marts'"
    )
    return sorted(name for (name,) in db.execute(query, [database]).fetchall())


def _create_like(db: duckdb.DuckDBPyConnection, source: str, table: str) -> None:
    db.execute(f"create table marts.{table} as from {source}.marts.{table} limit 0")
    comments = db.execute(
        """
        select 'table marts.' || table_name, comment from duckdb_tables()
        where database_name = $source and schema_name = 'marts' and table_name = $table
        union all
        select format('column marts.{}."{}"', table_name, column_name), comment
        from duckdb_columns()
        where database_name = $source and schema_name = 'marts' and table_name = $table
        """,
        {"source": source, "table": table},
    ).fetchall()
    db.execute(";".join(f"comment on {what} is {quoted(text or '')}" for what, text in comments))
