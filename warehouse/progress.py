"""Where an audit stands, read from the raw store so that it is current during a run."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from citeaudit.core.call_states import CallState
from citeaudit.core.spend import Spend
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bill import Bill


@dataclass(frozen=True)
class ModelProgress:
    model_name: str
    is_simulated: bool
    planned: int
    valid: int
    invalid: int
    failed: int
    pending: int
    invalid_rate: float | None  # of first answers
    reasons: dict[str, int]
    spend: Spend | None  # None if no price is known


def model_progress(audit: Audit, current: Iterable[ModelSettings] = ()) -> list[ModelProgress]:
    """`current` may hold newer prices than the audit has recorded."""
    states, bill = audit.call_states(), Bill(audit, current)
    by_model: dict[str, list[CallState]] = defaultdict(list)
    for call in audit.rows("calls"):
        by_model[call["model_name"]].append(states[call["call_id"]])
    return [_progress(model, by_model[name], bill) for name, model in audit.models().items()]


def _progress(model: ModelSettings, states: list[CallState], bill: Bill) -> ModelProgress:
    counts = Counter(state.status for state in states)
    answered = counts["valid"] + counts["invalid"]
    return ModelProgress(
        model_name=model.name,
        is_simulated=model.is_simulated,
        planned=len(states),
        valid=counts["valid"],
        invalid=counts["invalid"],
        failed=counts["failed"],
        pending=counts["pending"],
        invalid_rate=sum(bool(state.first_reason) for state in states) / answered
        if answered
        else None,
        reasons=dict(Counter(state.reason for state in states if state.reason).most_common()),
        spend=bill.of_model(model.name),
    )
