"""Replication bundles: a zip that holds a study's raw store and the checksums of its files."""

import hashlib
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import duckdb

from citeaudit.core.errors import BadInputError
from citeaudit.core.writing import replacing
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.publishing import quoted
from citeaudit.warehouse.tables import WITHHELD, Columns, Exported

CHECKSUMS = "SHA256SUMS"

# What an audit's folder keeps when its texts are withheld. None of these holds a text.
KEPT_WITHOUT_TEXTS = (
    "manifest.jsonl.gz",
    "studies",
    "models",
    "renamings",
    "runs",
    "release_notices",
)

_NOT_TEXT = ("boolean", "integer", "bigint", "double", "date", "timestamp")


def write_zip(target: Path, files: Iterable[tuple[str, Path]]) -> None:
    """The checksum file is in the format that `sha256sum --check` reads."""
    sums = []
    with (
        replacing(target) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle,
    ):
        for name, path in sorted(files):
            bundle.write(path, name)
            sums.append(f"{_sha256(path)}  {name}\n")
        bundle.writestr(CHECKSUMS, "".join(sums))


def verify_checksums(folder: Path) -> None:
    """In an unpacked bundle, refuse raw files that were lost or altered on the way."""
    if not (folder / CHECKSUMS).exists():
        return
    for line in (folder / CHECKSUMS).read_text("utf-8-sig", "replace").splitlines():
        expected, _, name = line.partition("  ")
        path = folder / name
        if (
            name.startswith("raw/")
            and name != "raw/FORMAT"
            and not (path.is_file() and _sha256(path) == expected)
        ):
            raise BadInputError(f"{path} is missing or altered. Unpack the bundle again.")


def derived_tables(audit: Audit) -> Path:
    """Where an audit without its texts keeps the tables that were derived from them."""
    return audit.path / "derived.duckdb"


def withhold_texts(loaded: Path, target: Path, tables: Mapping[str, Columns]) -> None:
    """Copy a build's raw tables into a new file, in whose free blocks no text can linger."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(target) as db:
        db.execute(f"attach {quoted(str(loaded))} as source (read_only); create schema raw")
        for name, columns in tables.items():
            kept = ", ".join(f'{_exported(*column)} as "{column[0]}"' for column in columns.items())
            db.execute(f"create table raw.{name} as select audit_id, {kept} from source.raw.{name}")


def _exported(name: str, kind: str) -> str:
    """Whatever could hold text is withheld, unless its table marks it as exported."""
    if isinstance(kind, Exported) or kind.rstrip("[]") in _NOT_TEXT:
        return getattr(kind, "sql", None) or f'"{name}"'
    return f'if("{name}" is null, null, {WITHHELD})' if kind == "varchar" else f"null::{kind}"


def load_derived(db: duckdb.DuckDBPyConnection, audit: Audit) -> None:
    """Fill a build's empty raw tables."""
    db.execute(f"attach {quoted(str(derived_tables(audit)))} as source (read_only)")
    for table in _raw_tables(db):
        db.execute(f"insert into raw.{table} by name from source.raw.{table}")
    db.execute("detach source")


def _raw_tables(db: duckdb.DuckDBPyConnection) -> list[str]:
    """Never a view, which in a stranger's bundle could read this machine's files."""
    query = "select table_name from duckdb_tables() where (database_name, schema_name) = (?, ?)"
    tables = db.execute(query, ["source", "raw"]).fetchall()
    return [name for (name,) in tables if name.isidentifier()]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
