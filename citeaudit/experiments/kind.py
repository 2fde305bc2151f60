"""What a kind of audit supplies to the one pipeline that runs them all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from citeaudit.core.prices import estimate_tokens, foreseen_usd
from citeaudit.core.stages import Responder, Stage
from citeaudit.core.study.file import Study
from citeaudit.core.study.hypotheses import Declarable
from citeaudit.core.study.models import ModelSettings, Price
from citeaudit.core.study.section import Section

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from citeaudit.expectations.suites import Suite
    from citeaudit.models.drift.figures import Figures
    from citeaudit.models.estimates import Analysis
    from citeaudit.report.chapters import Chapter
    from citeaudit.warehouse.audits import Audit, Stop
    from citeaudit.warehouse.tables import Columns, Rows


class Kind(ABC):
    """Connects a kind's parts. Every command loads it, so its methods import what is slow."""

    name: ClassVar[str]  # of its section in the study file, and `kind` in the marts
    settings: ClassVar[type[Section]]
    sql: ClassVar[Path | None] = None  # the folder of its dbt models, if not in dbt_project/

    def faults(self, study: Study) -> Iterable[str]:
        """What the study's other sections get wrong about this kind, which may be turned off."""
        return ()

    def declarable(self, study: Study) -> Iterable[Declarable]:
        """The tests that this study will get, and on which it may declare hypotheses."""
        return ()

    def headline_count(self, study: Study) -> int:
        """How many of its estimates will be headlines, at most."""
        return 0

    def named_models(self, study: Study) -> Mapping[str, str]:
        """The models that its section names, each with the place where it does."""
        return {}

    def inputs(self, study: Study) -> Iterable[tuple[str, Path | str]]:
        """The files and the OpenAlex addresses that `doctor` tries, each after its setting."""
        return ()

    def dropped(self, earlier: Study, study: Study) -> Iterable[str]:
        """Parts of a begun audit that the study no longer has. They may only be added to."""
        return ()

    @abstractmethod
    def experiment(self) -> type["Experiment"]: ...

    @abstractmethod
    def suites(self, db: "DuckDBPyConnection") -> Iterable["Suite"]: ...

    @abstractmethod
    def analyses(self, db: "DuckDBPyConnection", study: Study) -> Iterable["Analysis"]:
        """The same each time, and best the slowest first, since two processes may share them."""

    @abstractmethod
    def figures(self, db: "DuckDBPyConnection") -> "Figures":
        """What drift compares."""

    @abstractmethod
    def chapter(self) -> type["Chapter"]: ...


@dataclass(frozen=True)
class Workload:
    """Calls that a model will be asked, as `plan` foresees them."""

    model: ModelSettings
    calls: int
    prompt_tokens: float  # for each call
    output_tokens: float  # of a bare answer, with no reasoning
    searching_calls: int = 0  # in which it may search the web

    @property
    def input_tokens(self) -> float:
        return self.prompt_tokens + estimate_tokens(self.model.system)

    def cost_usd(self, price: Price, *, at_the_caps: bool = False) -> float:
        """At the caps, every call uses all of `max_tokens`, `max_attempts` and its searches."""
        tokens = self.input_tokens, self.output_tokens
        searched = self.searching_calls / max(self.calls, 1)
        requests = self.calls * (self.model.max_attempts if at_the_caps else 1)
        return requests * foreseen_usd(self.model, price, *tokens, searched, at_the_caps)


@dataclass(frozen=True)
class Preview:
    workloads: list[Workload]
    sample_prompt: str
    notes: list[str] = field(default_factory=list)
    precision: list[dict[str, str]] = field(default_factory=list)  # rows of a table
    assumptions: list[str] = field(default_factory=list)


class Experiment(ABC):
    """Bound to one audit. After `prepare` it needs the raw store alone, until `enrich`."""

    tables: ClassVar[Mapping[str, "Columns"]] = {}  # made, if need be empty, in every build
    # By stage, SQL for the part of `answer` that a bundle without texts keeps. By default, none.
    exported_answers: ClassVar[Mapping[str, str]] = {}
    # By role and a prompt's task, the options of a simulated model. Calling them gives its answer.
    simulators: ClassVar[Mapping[tuple[str, str], type[Section]]] = {}
    local_models: ClassVar[Mapping[str, Callable[[ModelSettings], Responder]]] = {}  # by role

    headline_count = (
        1  # of all the study's kinds, since a forecast of power must allow for them all
    )

    def __init__(self, study: Study, audit: "Audit", design: dict[str, Any]) -> None:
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

    def enrich(self) -> list["Stop"]:
        """Look up what the answers call for, and keep it in the audit's folder."""
        return []

    def shown_rows(self) -> dict[str, "Rows"]:
        """The rows of those `tables` that need no answer, made while the answers are read."""
        return {}

    def answer_rows(self, db: "DuckDBPyConnection") -> dict[str, "Rows"]:
        """The rows of the others. The calls and attempts are in `db` by now."""
        return {}
