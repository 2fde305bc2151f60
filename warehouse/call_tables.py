"""The raw tables that all experiments share: the audit, its models, calls and attempts."""

from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from citeaudit.core.stages import PlannedCall, Stage
from citeaudit.warehouse.answers import assessed
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.tables import Columns, Rows

MAX_ANSWER_TEXT = 2000

TABLES: dict[str, Columns] = {
    "audits": {
        "study_name": "varchar",
        "created_at": "timestamp",
        "seed": "bigint",
        "is_complete": "boolean",
        "settings": "varchar",
        "citeaudit_version": "varchar",
    },
    "models": {
        "name": "varchar",
        "provider": "varchar",
        "model": "varchar",
        "family": "varchar",
        "role": "varchar",
        "developer_country": "varchar",
        "is_simulated": "boolean",
        "settings": "varchar",
    },
    "calls": {
        "call_id": "varchar",
        "stage": "varchar",
        "item_id": "varchar",
        "model_name": "varchar",
        "prompt_sha256": "varchar",
        "derived_from": "varchar[]",
        "rendered_sha256": "varchar",
        "prompt_characters": "integer",
    },
    "attempts": {
        "attempt_id": "varchar",
        "call_id": "varchar",
        "sequence": "integer",
        "started_at": "timestamp",
        "duration_s": "double",
        "http_status": "integer",
        "outcome": "varchar",
        "reason": "varchar",
        "answer": "json",
        "answer_text": "varchar",
        "model_version": "varchar",
        "input_tokens": "bigint",
        "output_tokens": "bigint",
        "cached_tokens": "bigint",
        "reasoning_tokens": "bigint",
        "cost_usd": "double",
    },
}


def rows(audit: Audit, stages: Mapping[str, Stage]) -> dict[str, Rows]:
    calls, study, manifest = audit.calls(), audit.study(), audit.manifest()
    return {
        "audits": [
            {
                "study_name": study.name,
                "created_at": manifest.created_at,
                "seed": study.seed,
                "is_complete": audit.last_event().is_complete,
                "settings": study.model_dump_json(by_alias=True, exclude={"models"}),
                "citeaudit_version": version("citeaudit"),
            }
        ],
        "models": [
            model.model_dump()
            | {"is_simulated": model.is_simulated, "settings": model.model_dump_json()}
            for model in audit.models().values()
        ],
        "calls": _calls(calls, stages),
        "attempts": _attempts(audit, calls, stages),
    }


def _calls(calls: list[PlannedCall], stages: Mapping[str, Stage]) -> Iterator[dict[str, Any]]:
    for call in calls:
        prompt = stages[call.stage].prompt(call.item_id)
        yield vars(call) | {"rendered_sha256": prompt.sha256, "prompt_characters": len(prompt.text)}


def _attempts(
    audit: Audit, calls: list[PlannedCall], stages: Mapping[str, Stage]
) -> Iterator[dict[str, Any]]:
    for _, attempt, assessment in assessed(audit, stages, calls):
        is_valid = assessment.outcome == "valid"
        yield {
            "attempt_id": attempt.attempt_id,
            "call_id": attempt.call_id,
            "sequence": attempt.sequence,
            "started_at": attempt.started_at,
            "duration_s": attempt.duration_s,
            "http_status": attempt.http_status,
            "cost_usd": attempt.cost_usd,
            "outcome": assessment.outcome,
            "reason": assessment.reason,
            "answer": assessment.answer,
            "answer_text": None if is_valid else assessment.text[:MAX_ANSWER_TEXT],
            "model_version": assessment.model_version,
            "input_tokens": assessment.input_tokens,
            "output_tokens": assessment.output_tokens,
            "cached_tokens": assessment.cached_tokens,
            "reasoning_tokens": assessment.reasoning_tokens,
        }
