"""Reads, from marts that hold several audits, what comparing them needs."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from citeaudit.core.records import digest
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.publishing import quoted
from citeaudit.warehouse.raw import FORMAT_VERSION
from citeaudit.warehouse.reading import mart_names
from citeaudit.warehouse.tables import load_table


@dataclass(frozen=True)
class Served:
    """What a model was asked as in one audit, and what its provider said that it was."""

    settings: dict[str, Any]
    versions: frozenset[str]
    identity: str = field(compare=False)


@dataclass(frozen=True)
class Side:
    """One model's part in one kind of audit: a side of a comparison."""

    audit_id: str
    model_name: str
    kind: str
    identity: str  # the same under any name
    family: str | None
    is_simulated: bool
    created_at: datetime
    first_audited_at: datetime
    has_answers: bool
    is_finished: bool
    design: dict[str, Any] = field(hash=False)
    settings: dict[str, Any] = field(hash=False)
    is_pooled: bool = True

    def is_same_model(self, other: "Side") -> bool:
        return self.model_name == other.model_name or self.identity == other.identity


def load_design(db: DuckDBPyConnection, audit: Audit) -> None:
    design = audit.manifest().design
    row = {
        "frozen_design": json.dumps(design, sort_keys=True),
        "digests": {section: digest(settings) for section, settings in design.items()},
    }
    columns = {"frozen_design": "varchar", "digests": "map(varchar, varchar)"}
    load_table(db, audit.audit_id, "frozen_designs", columns, [row])


@contextmanager
def beside_earlier(
    db: DuckDBPyConnection, warehouse: Path | None, audit_ids: Collection[str]
) -> Iterator[None]:
    """Within this, a build's marts also show these audits of `warehouse`, with no schema prefix."""
    listed = ", ".join(map(quoted, audit_ids))
    marts = mart_names(db)
    if listed:
        db.execute(f"attach {quoted(str(warehouse))} as earlier (read_only)")
    for mart in marts:
        more = f"union all by name from earlier.marts.{mart} where audit_id in ({listed})"
        db.execute(f"create temp view {mart} as from marts.{mart} {more if listed else ''}")
    yield
    db.execute("detach database if exists earlier")


def served(db: DuckDBPyConnection) -> dict[tuple[str, str], Served]:
    """By audit and model, oldest audit first."""
    found = db.execute("""
        with versions as (
            select audit_id, model_name, list(distinct model_version) as versions
            from fct_attempts where outcome != 'failed' and model_version is not null group by all
        )
        select audit_id, model_name, models.settings, coalesce(versions, [])
        from dim_models as models
        inner join dim_audits using (audit_id)
        left join versions using (audit_id, model_name)
        order by created_at, model_name
    """).fetchall()
    return {
        (audit_id, name): Served(model.answer_settings(), frozenset(versions), model.identity)
        for audit_id, name, settings, versions in found
        for model in [
            ModelSettings.model_validate_json(settings, context={"format": FORMAT_VERSION})
        ]
    }


_SIDES = """
    with progress as (
        select
            audit_id, model_name, kind,
            bool_or(status = 'valid') as has_answers, bool_and(status != 'pending') as is_finished
        from fct_calls where pool_set is distinct from 'fresh' group by all
    )
    select
        progress.*, family, models.is_simulated, is_pooled, created_at,
        min(created_at) over (partition by model_name) as first_audited_at,
        frozen_design -> kind as design
    from progress
    inner join dim_models as models using (audit_id, model_name)
    inner join dim_audits using (audit_id)
    where role = 'audited'
    order by created_at, kind desc, model_name
"""


def sides(db: DuckDBPyConnection) -> list[Side]:
    """Oldest audit first."""
    models, found = served(db), []
    cursor = db.execute(_SIDES)
    columns = [column[0] for column in cursor.description]
    for values in cursor.fetchall():
        row = dict(zip(columns, values, strict=True))
        row |= {
            "design": json.loads(row["design"]),
            "settings": models[row["audit_id"], row["model_name"]].settings,
            "identity": models[row["audit_id"], row["model_name"]].identity,
        }
        found.append(Side(**row))
    return found


def example_of_version(db: DuckDBPyConnection, audit_id: str, name: str, version: str) -> str:
    query = "select min(call_id) from fct_attempts where (audit_id, model_name, model_version)"
    return str(db.execute(f"{query} = (?, ?, ?)", [audit_id, name, version]).fetchall()[0][0])
