"""What a kind of audit supplies to the one pipeline that runs them all."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from citeaudit.core.stages import Stage
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.tables import Columns, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from citeaudit.expectations.suites import Suite
    from citeaudit.models.estimates import Estimate
    from citeaudit.models.marts import Marts


@dataclass(frozen=True)
class Workload:
    """Calls that a model will be asked, as `plan` foresees them."""

    model: ModelSettings
    calls: int
    input_tokens: float  # for each call
    output_tokens: float  # of a bare answer, with no reasoning


@dataclass(frozen=True)
class Preview:
    workloads: list[Workload]
    sample_prompt: str
    notes: list[str] = field(default_factory=list)
    precision: list[dict[str, str]] = field(default_factory=list)  # rows of a table
    assumptions: list[str] = field(default_factory=list)


class Experiment(ABC):
    """Bound to one audit. After `prepare` it needs the raw store alone, until `enrich`."""

    section: ClassVar[str]  # of the study file, which turns it on
    tables: ClassVar[dict[str, Columns]]  # made, if need be empty, in every build

    def __init__(self, study: Study, audit: Audit, design: dict[str, Any]) -> None:
        self.study, self.audit, self.design = study, audit, design

    @staticmethod
    @abstractmethod
    def design_of(study: Study) -> dict[str, Any]:
        """The settings, as JSON values, that may not change once an audit has begun."""

    @abstractmethod
    def preview(self, models: list[ModelSettings]) -> Preview:
        """What a run would ask. Calls no model."""

    @abstractmethod
    def prepare(self) -> list[str]:
        """Read or fetch the inputs and freeze them. Returns what the user should be told."""

    @abstractmethod
    def plan(self, models: list[ModelSettings]) -> int:
        """Plan every call whose inputs are at hand; return how many are new."""

    @abstractmethod
    def stages(self) -> dict[str, Stage]:
        """The prompts and readers of all that is planned so far."""

    def enrich(self) -> list[Stop]:
        """Look up what the answers call for, and keep it in the audit's folder."""
        return []

    @abstractmethod
    def rows(self, db: "DuckDBPyConnection") -> dict[str, Rows]:
        """The rows of `tables`. The calls and attempts are in `db` by now."""

    @abstractmethod
    def suites(self, db: "DuckDBPyConnection") -> Iterator["Suite"]: ...

    @abstractmethod
    def estimates(self, marts: "Marts") -> Iterable["Estimate"]: ...
