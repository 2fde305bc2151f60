"""The sections that every study file has. Each kind of audit adds one of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.core.study.location import Outputs
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.operation import (
    AlertSettings,
    DriftSettings,
    ReportSettings,
    ScheduleSettings,
)
from citeaudit.core.study.section import S, Section, unknown
from citeaudit.core.study.variants import completed
from citeaudit.core.study.watch import WatchSettings

RESERVED_MODEL_NAMES = ("pooled", "human", "all", "none")


class Study(Section):
    name: str = Field("study", min_length=1, max_length=200)
    """The title of the study's reports."""
    seed: int = Field(0, ge=0, lt=2**63)
    """Seeds every random draw of the plan."""
    budget_usd: float | None = Field(None, ge=0)
    """The cap on each audit's spend, in dollars, unless `--budget` gives another."""
    corpus: CorpusSettings = CorpusSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    alerts: AlertSettings = AlertSettings()
    drift: DriftSettings = DriftSettings()
    report: ReportSettings = ReportSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    models: tuple[ModelSettings, ...] = ()
    watch: tuple[WatchSettings, ...] = ()
    folder: Path = Field(Path(), exclude=True)

    @field_validator("models", mode="before")
    @classmethod
    def _variants_inherit(cls, entries: Any) -> Any:
        return completed(entries) if isinstance(entries, list) else entries

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.folder)

    def has(self, section: str) -> bool:
        return getattr(self, section) is not None

    def section(self, settings: type[S]) -> S:
        """The section of a kind of audit that the study turns on."""
        return next(value for value in vars(self).values() if isinstance(value, settings))

    def with_role(self, role: str) -> list[ModelSettings]:
        return [model for model in self.models if model.role == role]

    @property
    def variants(self) -> list[ModelSettings]:
        return [model for model in self.models if model.variant_of]

    def chosen(self, names: list[str] | None) -> list[ModelSettings]:
        """The named models, with the judges and rewriters that serve them; by default, all."""
        known = [model.name for model in self.models]
        for name in names or []:
            if name not in known:
                raise BadInputError(f"--models: {unknown('model', name, known)}")
        return [m for m in self.models if not names or m.name in names or m.role != "audited"]

    def asked(self, models: Iterable[ModelSettings]) -> list[ModelSettings]:
        """Those of the models that the engine calls, as it needs them."""
        return [self.located(model) for model in models if not model.is_imported]

    def located(self, model: ModelSettings) -> ModelSettings:
        """A model whose file or folder may lie beside the study, told where that is."""
        if model.is_function:
            return model.within(self.folder)
        path = self.folder / model.model
        if model.provider == "local" and model.model and path.exists():
            return model.model_copy(update={"model": str(path)})
        return model

    def faults(self) -> Iterator[str]:
        if not self.with_role("audited") and not self.watch:
            yield "no model to audit: add a [[models]] or a [[watch]] entry"
        for name, count in Counter(model.name.lower() for model in self.models).items():
            if count > 1:
                yield f"two models are named '{name}'"
            if name in RESERVED_MODEL_NAMES:
                yield f"the model name '{name}' has a meaning of its own in the marts"
