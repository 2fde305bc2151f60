"""Where an audit stands, read from the raw store so that it is current during a run."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from citeaudit.core.call_states import CallState, call_states
from citeaudit.warehouse.audits import Audit


@dataclass(frozen=True)
class ModelProgress:
    model_name: str
    is_simulated: bool
    planned: int
    valid: int
    invalid: int
    failed: int
    pending: int
    invalid_rate: float | None
    reasons: dict[str, int]
    cost_usd: float | None  # None if no price is known


def model_progress(audit: Audit) -> list[ModelProgress]:
    priced: set[str] = set()

    def noting_prices(row: dict[str, object]) -> dict[str, object]:
        if row["cost_usd"] is not None and row["outcome"] != "failed":
            priced.add(str(row["model_name"]))
        return row

    states = call_states(map(noting_prices, audit.rows("attempts")))
    by_model: dict[str, list[CallState]] = defaultdict(list)
    for call in audit.rows("calls"):
        by_model[call["model_name"]].append(states[call["call_id"]])
    return [
        _progress(name, model.is_simulated, by_model[name], name in priced)
        for name, model in audit.models().items()
    ]


def _progress(
    name: str, is_simulated: bool, states: list[CallState], priced: bool
) -> ModelProgress:
    counts = Counter(state.status for state in states)
    answered = counts["valid"] + counts["invalid"]
    return ModelProgress(
        model_name=name,
        is_simulated=is_simulated,
        planned=len(states),
        valid=counts["valid"],
        invalid=counts["invalid"],
        failed=counts["failed"],
        pending=counts["pending"],
        invalid_rate=counts["invalid"] / answered if answered else None,
        reasons=dict(Counter(state.reason for state in states if state.reason).most_common()),
        cost_usd=sum(state.cost_usd for state in states) if priced or not answered else None,
    )
