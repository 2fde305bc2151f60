"""Reads every stored response of an audit anew."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from citeaudit.core.assessment import Assessment, assess
from citeaudit.core.attempts import Attempt
from citeaudit.core.stages import PlannedCall, Stage
from citeaudit.warehouse.audits import Audit


@dataclass(frozen=True, slots=True)
class Answer:
    call: PlannedCall
    attempt_id: str
    value: Any


def assessed(
    audit: Audit, stages: Mapping[str, Stage], calls: Collection[PlannedCall]
) -> Iterator[tuple[PlannedCall, Attempt, Assessment]]:
    by_id = {call.call_id: call for call in calls}
    for attempt in audit.attempts():
        if call := by_id.get(attempt.call_id):
            yield call, attempt, assess(attempt, stages[call.stage], call.item_id)


def retained_answers(
    audit: Audit, stages: Mapping[str, Stage], calls: Collection[PlannedCall]
) -> list[Answer]:
    """Each call's earliest valid answer, for a later stage to be planned from.

    The order is that of `int_attempts_ranked`, so both keep the same attempt.
    """
    valid = sorted(
        (attempt.sequence, attempt.started_at, attempt.attempt_id, call, assessment.answer)
        for call, attempt, assessment in assessed(audit, stages, calls)
        if assessment.outcome == "valid"
    )
    earliest: dict[str, Answer] = {}
    for _, _, attempt_id, call, value in valid:
        earliest.setdefault(call.call_id, Answer(call, attempt_id, value))
    return list(earliest.values())
