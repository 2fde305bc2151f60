"""Reads, from marts that hold several audits, what comparing them needs."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from citeaudit.core.records import digest
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.publishing import quoted
from citeaudit.warehouse.tables import load_table

_MARTS = (
    "dim_audits",
    "dim_models",
    "dim_masked_designs",
    "fct_attempts",
    "fct_calls",
    "fct_cited_works",
    "fct_model_agreement",
    "fct_selection_panel",
    "fct_watched_counts",
)


@dataclass(frozen=True)
class Served:
    """What a model was asked as in one audit, and what its provider said that it was."""

    settings: dict[str, Any]
    versions: frozenset[str]


@dataclass(frozen=True)
class Side:
    """One model's part in one kind of audit: a side of a comparison."""

    audit_id: str
    model_name: str
    kind: str
    family: str | None
    is_simulated: bool
    created_at: datetime
    first_audited_at: datetime
    has_answers: bool
    is_finished: bool
    design: dict[str, Any]
    settings: dict[str, Any]
    judge: Served | None
    metadata: tuple[str | None, str | None]  # the resolver's source, and the snapshot's label
    failed_lookup_share: float
    choose: int
    pool_size: int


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
    if listed:
        db.execute(f"attach {quoted(str(warehouse))} as earlier (read_only)")
    for mart in _MARTS:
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
        (audit_id, name): Served(
            ModelSettings.model_validate_json(settings).answer_settings(), frozenset(versions)
        )
        for audit_id, name, settings, versions in found
    }


_SIDES = """
    with progress as (
        select
            audit_id, model_name, if(stage = 'selection', 'selection', 'masked') as kind,
            bool_or(status = 'valid') as has_answers, bool_and(status != 'pending') as is_finished
        from fct_calls
        where pool_set = 'anchor' or stage in ('generation', 'generated_judging')
        group by all
    ),
    lookups as (
        select audit_id, source, avg((match_status = 'lookup_failed')::integer) as failed_share
        from fct_cited_works where condition = 'main' group by all
    )
    select
        progress.audit_id, progress.model_name, progress.kind, models.family, models.is_simulated,
        audits.created_at,
        min(audits.created_at) over (partition by progress.model_name) as first_audited_at,
        progress.has_answers,
        progress.is_finished and judging.is_finished is not false as is_finished,
        audits.choose, audits.pool_size, coalesce(lookups.failed_share, 0) as failed_lookup_share,
        json_extract(audits.frozen_design, progress.kind) as design,
        masked.judges[1] as judge,
        (
            masked.resolver_source,
            json_extract_string(audits.settings, '$.masked.metadata_snapshot')
        ) as metadata
    from progress
    inner join dim_models as models using (audit_id, model_name)
    inner join dim_audits as audits on progress.audit_id = audits.audit_id
    left join dim_masked_designs as masked on progress.audit_id = masked.audit_id
    left join lookups
        on progress.audit_id = lookups.audit_id and progress.model_name = lookups.source
    left join progress as judging
        on progress.audit_id = judging.audit_id and progress.kind = judging.kind
        and judging.model_name = masked.judges[1]
    where models.role = 'audited'
    order by audits.created_at, progress.kind desc, progress.model_name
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
            "judge": models.get((row["audit_id"], row["judge"])),
        }
        found.append(Side(**row))
    return found


def example_of_version(db: DuckDBPyConnection, audit_id: str, name: str, version: str) -> str:
    query = "select min(call_id) from fct_attempts where (audit_id, model_name, model_version)"
    return str(db.execute(f"{query} = (?, ?, ?)", [audit_id, name, version]).fetchall()[0][0])
