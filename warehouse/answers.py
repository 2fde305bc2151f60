"""The valid answers from which a later stage is planned."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from citeaudit.core.assessment import assess
from citeaudit.core.hiding import without
from citeaudit.core.stages import PlannedCall, Stage
from citeaudit.warehouse.audits import Audit


@dataclass(frozen=True, slots=True)
class Answer:
    item_id: str
    attempt_id: str
    value: Any


def retained_answers(
    audit: Audit, stages: Mapping[str, Stage], calls: Iterable[PlannedCall]
) -> list[Answer]:
    """Each call's earliest valid answer, read anew from its stored body.

    The order is that of `int_attempts_ranked`, so both keep the same attempt.
    """
    hidden = {name: model.hide for name, model in audit.models().items()}
    by_id = {
        call.call_id: (without(stages[call.stage], hidden.get(call.model_name, ())), call.item_id)
        for call in calls
    }
    valid = []
    for attempt in audit.attempts() if by_id else ():
        if attempt.call_id in by_id:
            stage, item_id = by_id[attempt.call_id]
            if (assessment := assess(attempt, stage, item_id)).outcome == "valid":
                order = attempt.sequence, attempt.started_at, attempt.attempt_id
                answer = Answer(item_id, attempt.attempt_id, assessment.answer)
                valid.append((order, attempt.call_id, answer))
    earliest: dict[str, Answer] = {}
    for _, call_id, answer in sorted(valid, key=lambda each: each[0]):
        earliest.setdefault(call_id, answer)
    return list(earliest.values())
