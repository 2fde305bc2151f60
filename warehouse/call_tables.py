"""The raw tables that all experiments share: the audit, its models, calls and attempts."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import orjson
from duckdb import DuckDBPyConnection

from citeaudit.core.assessment import assess
from citeaudit.core.hiding import without
from citeaudit.core.spend import Spend, figures_of
from citeaudit.core.stages import PlannedCall, Stage
from citeaudit.core.study.file import Study
from citeaudit.warehouse.answers import Answer
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bill import Bill
from citeaudit.warehouse.tables import LABEL, LABELS, Columns, Rows, load_table

MAX_ANSWER_TEXT = 2000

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


class _Item(NamedTuple):
    """What all calls that show one item have in common."""

    stage: Stage
    item_id: str
    sha256: str
    characters: int


def load_calls(
    db: DuckDBPyConnection, audit: Audit, study: Study, stages: Mapping[str, Stage]
) -> None:
    items: dict[str, _Item] = {}
    sources: list[dict[str, Any]] = []
    bill, withdrawn = Bill(audit), Counter(each.model_name for each in audit.withdrawals())
    tables: dict[str, Rows] = {
        "audits": [
            {
                "study_name": study.name,
                "created_at": audit.manifest().created_at,
                "seed": study.seed,
                "is_complete": audit.is_complete(),
                "settings": study.model_dump_json(by_alias=True, exclude={"models"}),
                "citeaudit_version": version("citeaudit"),
            }
        ],
        "models": [
            model.model_dump()
            | {"is_simulated": model.is_simulated, "settings": model.model_dump_json()}
            | {"withdrawn_answers": withdrawn[model.name]}
            | figures_of(bill.of_model(model.name))
            for model in audit.models().values()
        ],
        "calls": _calls(audit, stages, items),
        "attempts": _attempts(audit, items, bill, sources),
        "sources": sources,
    }
    for name, rows in tables.items():
        load_table(db, audit.audit_id, name, TABLES[name], rows)


def valid_answers(db: DuckDBPyConnection, stage: str) -> Iterator[Answer]:
    """A stage's loaded answers, which spares reading their bodies a second time."""
    query = """
        select item_id, attempt_id, answer from raw.attempts inner join raw.calls using (call_id)
        where stage = ? and outcome = 'valid' order by attempt_id
    """
    db.execute(query, [stage])
    while found := db.fetchmany(10_000):
        yield from (Answer(item, attempt, orjson.loads(value)) for item, attempt, value in found)


def _calls(
    audit: Audit, stages: Mapping[str, Stage], items: dict[str, _Item]
) -> Iterator[dict[str, Any]]:
    """Also notes each call's item in `items`."""

    @cache
    def rendered(name: str, item_id: str, hidden: tuple[str, ...]) -> _Item:
        stage = without(stages[name], hidden)
        prompt = stage.prompt(item_id)
        return _Item(stage, item_id, prompt.sha256, len(prompt.text))

    hidden = {name: model.hide for name, model in audit.models().items()}
    for call in audit.records("calls", PlannedCall):
        item = items[call.call_id] = rendered(call.stage, call.item_id, hidden[call.model_name])
        yield vars(call) | {"rendered_sha256": item.sha256, "prompt_characters": item.characters}


def _attempts(
    audit: Audit, items: Mapping[str, _Item], bill: Bill, sources: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Also adds each reply's sources to `sources`."""
    priced = {name for name in audit.models() if bill.of_model(name)}
    for attempt in audit.attempts():
        if not (item := items.get(attempt.call_id)):
            continue
        assessment = assess(attempt, item.stage, item.item_id, item.characters)
        spend = bill.by_request.get(attempt.attempt_id, Spend())
        is_known = attempt.model_name in priced and not spend.unsure_requests
        is_valid = assessment.outcome == "valid"
        for position, source in enumerate(assessment.sources, start=1):
            sources.append(vars(source) | {"attempt_id": attempt.attempt_id, "position": position})
        yield {
            "attempt_id": attempt.attempt_id,
            "call_id": attempt.call_id,
            "sequence": attempt.sequence,
            "started_at": attempt.started_at,
            "duration_s": attempt.duration_s,
            "http_status": attempt.http_status,
            "cost_usd": spend.certain_usd if is_known else None,
            "outcome": assessment.outcome,
            "reason": assessment.reason,
            "answer": assessment.answer,
            "answer_text": None if is_valid else assessment.text[:MAX_ANSWER_TEXT],
            "model_version": assessment.model_version,
            "input_tokens": assessment.input_tokens,
            "output_tokens": assessment.output_tokens,
            "cached_tokens": assessment.cached_tokens,
            "reasoning_tokens": assessment.reasoning_tokens,
            "stated_cost_usd": assessment.stated_usd,
            "web_searches": assessment.web_searches,
        }
