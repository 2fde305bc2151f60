"""Read access to the published warehouse."""

from pathlib import Path

import duckdb

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.publishing import MARTS, quoted

OWN_SCHEMA = "analysis"  # where a study's own dbt models are built


def open_warehouse(path: Path) -> duckdb.DuckDBPyConnection:
    """A read-only connection on which marts need no schema prefix."""
    if not path.exists():
        has_audits = any(Outputs(path.parent).raw.glob("audits/*"))
        advice = (
            "`citeaudit rebuild` makes it from raw/" if has_audits else "`citeaudit run` makes it"
        )
        raise BadInputError(f"There is no warehouse at {path}. {advice}.")
    # Attached, because connecting by path would share a stale copy that this process has open.
    connection = duckdb.connect()
    try:
        connection.execute(
            f"attach {quoted(str(path))} as warehouse (read_only); use warehouse.marts"
        )
    except duckdb.Error as error:
        connection.close()
        advice = (
            "Another connection has it open for writing; open it read-only there."
            if "conflict" in str(error).lower()
            else "`citeaudit rebuild` makes it again."
        )
        raise CiteauditError(f"Cannot read {path}. {advice}") from error
    return connection


def published_alerts(db: duckdb.DuckDBPyConnection, audit_id: str) -> list[Alert]:
    query = f"select to_json(fct_alerts) from fct_alerts where audit_id = {quoted(audit_id)}"
    rows = db.execute(f"{query} order by model_name, kind, subject").fetchall()
    return [Alert.model_validate_json(row) for (row,) in rows]


def audit_ids(db: duckdb.DuckDBPyConnection, only: str | None = None) -> list[str]:
    """The published audits, oldest first, or the one that is asked for."""
    rows = db.execute("select audit_id from dim_audits order by created_at").fetchall()
    published = [audit_id for (audit_id,) in rows]
    if only is not None and only not in published:
        raise BadInputError(f"No audit '{only}' is published. There is: {', '.join(published)}.")
    return published if only is None else [only]


def mart_names(db: duckdb.DuckDBPyConnection) -> list[str]:
    return [name for (name,) in db.execute(f"{MARTS} order by all").fetchall()]


def own_relations(db: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """What the study's own schema holds: by name, `table` or `view`."""
    query = """
        select table_name, 'table' from duckdb_tables() where schema_name = $schema
        union all select view_name, 'view' from duckdb_views() where schema_name = $schema
        order by all
    """
    return dict(db.execute(query, {"schema": OWN_SCHEMA}).fetchall())


def narrow_to_audit(db: duckdb.DuckDBPyConnection, audit_id: str) -> None:
    """From here on, `marts.…` on this connection holds one audit, as it does in a build."""
    marts = mart_names(db)
    db.execute("use memory; create schema marts")
    for mart in marts:
        rows = f"from warehouse.marts.{mart} where audit_id = {quoted(audit_id)}"
        db.execute(f"create view marts.{mart} as {rows}")
