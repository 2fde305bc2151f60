"""Assembles checked builds in a scratch file, then renames it over the warehouse."""

import logging
import os
import shutil
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import now
from citeaudit.core.study.location import Outputs

# Analysts may keep tables of their own in any schema. Ours are those with a described audit_id.
MARTS = """
    select table_name from duckdb_tables() semi join (
        from duckdb_columns() where column_name = 'audit_id' and comment is not null
    ) using (database_name, table_oid)
    where schema_name = 'marts' and comment is not null
"""


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted(text: str) -> str:
    """An SQL string, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


class Draft:
    """The next warehouse, with what analysts added to the last. Nobody sees it until `publish`."""

    def __init__(self, outputs: Outputs, code_version: str, *, reuse: bool = True) -> None:
        self._warehouse, self._code_version = outputs.warehouse, code_version
        self._has_changed = False
        self.path = outputs.draft
        self._as_copied: object = self._sizes_and_times()
        self.fingerprints = self._copy_published(reuse)

    def replace_audit(self, audit_id: str, fingerprint: str, build: Path) -> None:
        self.drop_audits([audit_id])
        # From the build's side, because a file that dbt has not quite let go cannot be attached.
        with duckdb.connect(build) as db:
            db.execute(f"attach {quoted(str(self.path))} as draft; use draft")
            db.begin()
            db.execute("create schema if not exists marts; create schema if not exists meta")
            built = (
                "select table_name from duckdb_tables() where (database_name, schema_name) = (?, ?)"
            )
            tables = [name for (name,) in db.execute(built, [build.stem, "marts"]).fetchall()]
            if new := sorted(set(tables) - set(_marts(db, "draft"))):
                _create_like(db, build.stem, new)
            for table in tables:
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
                marts = [f"marts.{identifier(name)}" for name in _marts(db, self.path.stem)]
                for table in (*marts, "meta.builds"):
                    db.execute(f"delete from {table} where audit_id = ?", [audit_id])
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

    def publish(self, *, keep_last: bool = False) -> None:
        if not self._has_changed:
            return
        with self.path.open("rb+") as file:
            os.fsync(file.fileno())
        if self._warehouse.exists() and (keep_last or self._is_being_edited()):
            self._keep_aside()
        # A log left by a session on the old file would be replayed into the new one.
        _log_of(self._warehouse).unlink(missing_ok=True)
        self.path.replace(self._warehouse)

    def _copy_published(self, reuse: bool) -> dict[str, str]:
        """Start from the published file. It is copied, never opened: it may be in use."""
        self._clear()
        if not self._warehouse.exists():
            return {}
        shutil.copyfile(self._warehouse, self.path)
        with suppress(FileNotFoundError):  # it holds what an open connection has written
            shutil.copyfile(_log_of(self._warehouse), _log_of(self.path))
        try:
            with duckdb.connect(self.path) as db:
                query = "select audit_id, fingerprint from meta.builds where code_version = ?"
                if reuse and (built := db.execute(query, [self._code_version]).fetchall()):
                    return dict(built)
                for name in _marts(db, self.path.stem):
                    db.execute(f"drop table marts.{identifier(name)}")
                db.execute("drop table if exists meta.builds; drop table if exists meta.parts")
        except duckdb.Error:  # the marts are made again, and the file is kept for what else it has
            self._clear()
            self._as_copied = None
        return {}

    def _clear(self) -> None:
        for path in (self.path, _log_of(self.path)):
            path.unlink(missing_ok=True)

    def _sizes_and_times(self) -> list[tuple[int, int]]:
        files = filter(Path.exists, [self._warehouse, _log_of(self._warehouse)])
        return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, files)]

    def _is_being_edited(self) -> bool:
        """Whether it has changed since it was copied, or a connection may yet change it."""
        try:
            with duckdb.connect() as db:
                db.execute(f"attach {quoted(str(self._warehouse))} as published (read_only)")
        except duckdb.Error:
            return True
        return self._sizes_and_times() != self._as_copied

    def _keep_aside(self) -> None:
        """A second name for the same file, so that an open connection goes on writing to it."""
        kept = self._warehouse.with_stem(f"warehouse-before-{now():%Y%m%d-%H%M%S-%f}")
        for old, new in ((self._warehouse, kept), (_log_of(self._warehouse), _log_of(kept))):
            with suppress(FileNotFoundError):
                try:
                    new.hardlink_to(old)
                except OSError:  # not every file system has links
                    shutil.copyfile(old, new)
        logging.getLogger("citeaudit").warning(
            f"The last warehouse may hold what the new one lacks, so it is kept as {kept}."
        )


def _log_of(database: Path) -> Path:
    return Path(f"{database}.wal")


def _marts(db: duckdb.DuckDBPyConnection, database: str) -> list[str]:
    found = db.execute(f"{MARTS} and database_name = ?", [database]).fetchall()
    return sorted(name for (name,) in found)


def _create_like(db: duckdb.DuckDBPyConnection, source: str, tables: Collection[str]) -> None:
    comments = db.execute(
        """
        select comment, what from (
            select database_name, schema_name, table_name, comment, 'table marts.' || table_name
            from duckdb_tables()
            union all
            select database_name, schema_name, table_name, comment,
                format('column marts.{}."{}"', table_name, column_name)
            from duckdb_columns()
        ) as described (database_name, schema_name, table_name, comment, what)
        where database_name = ? and schema_name = 'marts' and table_name in ?
        """,
        [source, list(tables)],
    ).fetchall()
    for table in tables:
        db.execute(f"create table marts.{table} as from {source}.marts.{table} limit 0")
    db.execute(";".join(f"comment on {what} is {quoted(text or '')}" for text, what in comments))
