"""What the command line can set for one run."""

import math
from dataclasses import dataclass

from citeaudit.core.errors import BadInputError


@dataclass(frozen=True)
class RunOptions:
    audit_id: str | None = None
    model_names: list[str] | None = None
    budget_usd: float | None = None

    def __post_init__(self) -> None:
        if self.budget_usd is not None and not 0 <= self.budget_usd < math.inf:
            raise BadInputError("--budget takes an amount in dollars, zero or more.")
