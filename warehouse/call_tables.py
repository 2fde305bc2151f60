"""The raw tables that all experiments share: the audit, its models, calls and attempts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

import orjson
from duckdb import DuckDBPyConnection

from citeaudit.core.spend import figures_of
from citeaudit.core.study.file import Study
from citeaudit.warehouse.answers import Answer
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bill import Bill
from citeaudit.warehouse.call_rows import Share
from citeaudit.warehouse.tables import (
    LABEL,
    LABELS,
    Columns,
    Query,
    load_table,
    load_temporary,
    rows_in,
)

TABLES: dict[str, Columns] = {
    "audits": {
        "study_name": LABEL,
        "created_at": "timestamp",
        "seed": "bigint",
        "is_complete": "boolean",
        "settings": LABEL,
        "citeaudit_version": LABEL,
    },
    "models": {
        "name": LABEL,
        "provider": LABEL,
        "model": LABEL,
        "family": LABEL,
        "role": LABEL,
        "developer_country": LABEL,
        "is_simulated": "boolean",
        "settings": LABEL,
        "cost_usd": "double",
        "cost_at_most_usd": "double",
        "unsure_requests": "integer",
        "withdrawn_answers": "integer",
    },
    "calls": {
        "call_id": LABEL,
        "stage": LABEL,
        "item_id": LABEL,
        "model_name": LABEL,
        "prompt_sha256": LABEL,
        "derived_from": LABELS,
        "rendered_sha256": LABEL,
        "prompt_characters": "integer",
    },
    "attempts": {
        "attempt_id": LABEL,
        "call_id": LABEL,
        "sequence": "integer",
        "started_at": "timestamp",
        "duration_s": "double",
        "http_status": "integer",
        "outcome": LABEL,
        "reason": LABEL,
        "answer": "json",
        "answer_text": "varchar",
        "model_version": LABEL,
        "input_tokens": "bigint",
        "output_tokens": "bigint",
        "cached_tokens": "bigint",
        "reasoning_tokens": "bigint",
        "cost_usd": "double",
        "stated_cost_usd": "double",
        "web_searches": "integer",
    },
    "sources": {
        "attempt_id": LABEL,
        "position": "integer",
        "url": LABEL,
        "title": "varchar",
        "is_cited": "boolean",
    },
}


# A request that is not on the bill cost nothing.
_COSTED = """
    select attempts.* replace (
        if(models.cost_usd is null or billed.unsure_requests > 0, null, coalesce(certain_usd, 0))
        as cost_usd
    )
    from ({attempts}) as attempts
    left join raw.models on models.name = attempts.model_name
    left join billed using (attempt_id)
"""
_BILLED = {"attempt_id": "varchar", "certain_usd": "double", "unsure_requests": "integer"}


def load_audit_and_models(db: DuckDBPyConnection, audit: Audit, study: Study) -> None:
    """With the bill, which `load_calls` needs."""
    bill, withdrawn = Bill(audit), Counter(each.model_name for each in audit.withdrawals())
    own = {
        "study_name": study.name,
        "created_at": audit.manifest().created_at,
        "seed": study.seed,
        "is_complete": audit.is_complete(),
        "settings": study.model_dump_json(by_alias=True, exclude={"models"}),
        "citeaudit_version": version("citeaudit"),
    }
    models = (
        model.model_dump()
        | {"is_simulated": model.is_simulated, "settings": model.model_dump_json()}
        | {"withdrawn_answers": withdrawn[model.name]}
        | figures_of(bill.of_model(model.name))
        for model in audit.models().values()
    )
    billed = (
        {"attempt_id": i, "certain_usd": each.certain_usd, "unsure_requests": each.unsure_requests}
        for i, each in bill.by_request.items()
    )
    load_table(db, audit.audit_id, "audits", TABLES["audits"], [own])
    load_table(db, audit.audit_id, "models", TABLES["models"], models)
    load_temporary(db, "billed", _BILLED, billed)


def load_calls(db: DuckDBPyConnection, audit_id: str, shares: Sequence[Share]) -> None:
    def written(name: str, **more: str) -> Query:
        return rows_in((share.file(name) for share in shares), {**TABLES[name], **more})

    attempts = Query(_COSTED.format(attempts=written("attempts", model_name="varchar")))
    tables = {"calls": written("calls"), "attempts": attempts, "sources": written("sources")}
    for name, rows in tables.items():
        load_table(db, audit_id, name, TABLES[name], rows)


def valid_answers(db: DuckDBPyConnection, stage: str) -> Iterator[Answer]:
    """A stage's loaded answers, which spares reading their bodies a second time."""
    query = """
        select item_id, attempt_id, answer from raw.attempts inner join raw.calls using (call_id)
        where stage = ? and outcome = 'valid' order by attempt_id
    """
    db.execute(query, [stage])
    while found := db.fetchmany(10_000):
        yield from (Answer(item, attempt, orjson.loads(value)) for item, attempt, value in found)
