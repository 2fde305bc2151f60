"""What the command line can set for one run."""

import math
import re
from dataclasses import dataclass

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.operation import MOST_WORKERS, SCHEDULER_PATTERN


@dataclass(frozen=True)
class Workers:
    """So many processes on this machine, or those of a Dask scheduler once it has so many."""

    count: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_WORKERS:
            raise BadInputError(f"--workers takes a number from 1 to {MOST_WORKERS}.")
        if self.scheduler is not None and not re.fullmatch(SCHEDULER_PATTERN, self.scheduler):
            raise BadInputError("--scheduler takes an address such as tcp://10.0.0.5:8786.")

    @property
    def need_cluster(self) -> bool:
        return self.count > 1 or self.scheduler is not None


ONE_PROCESS = Workers()


@dataclass(frozen=True)
class RunOptions:
    audit_id: str | None = None
    model_names: list[str] | None = None
    budget_usd: float | None = None
    workers: Workers = ONE_PROCESS
    accepts_loss: bool = False
    only_open_jobs: bool = False  # collect what is paid for, and buy nothing
    is_watched: bool = False  # a person started it, and not the schedule

    def __post_init__(self) -> None:
        if self.budget_usd is not None and not 0 <= self.budget_usd < math.inf:
            raise BadInputError("--budget takes an amount in dollars, zero or more.")
