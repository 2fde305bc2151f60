"""Where each call stands, from the recorded attempts."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["valid", "invalid", "failed", "pending"]
Row = Mapping[str, Any]


@dataclass(slots=True)
class CallState:
    status: Status = "pending"
    reason: str | None = None
    attempts: int = 0  # transport retries included
    answers: int = 0  # valid or invalid
    first_reason: str | None = None  # why the first answer was invalid
    is_final: bool = False

    def is_open(self, max_attempts: int) -> bool:
        """Whether a run would ask this call."""
        return self.status != "valid" and not self.is_final and self.answers < max_attempts

    def add(self, outcome: Status, reason: str | None) -> None:
        if outcome == "invalid" and not self.answers:
            self.first_reason = reason
        self.attempts += 1
        self.answers += outcome != "failed"
        # A valid answer stands, and a later failure does not hide an invalid one.
        if self.status != "valid" and (outcome != "failed" or not self.answers):
            self.status, self.reason = outcome, reason


def call_states(attempts: Iterable[Row]) -> defaultdict[str, CallState]:
    """Each call's state by its id. A call that was never asked is pending."""
    states: defaultdict[str, CallState] = defaultdict(CallState)
    answering = set()
    final = []
    for row in attempts:
        state = states[row["call_id"]]
        state.add(row["outcome"], row["reason"])
        settings = (row["model_name"], row["settings_id"])
        if row["outcome"] != "failed":
            answering.add(settings)
        elif row["is_final"]:
            final.append((state, settings))
    # Under settings that never got an answer, the fault may lie with them and not with the call.
    for state, settings in final:
        state.is_final |= settings in answering
    return states
