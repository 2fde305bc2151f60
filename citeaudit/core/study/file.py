"""The whole study file, and where its results go."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.core.study.hypotheses import check_hypotheses
from citeaudit.core.study.location import Outputs, study_file
from citeaudit.core.study.masked import MaskedSettings
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.operation import (
    AlertSettings,
    DriftSettings,
    ReportSettings,
    ScheduleSettings,
)
from citeaudit.core.study.section import Section, unknown, validated
from citeaudit.core.study.selection import REWRITE, SelectionSettings
from citeaudit.core.study.syntax import read_toml
from citeaudit.core.study.watch import WatchSettings

RESERVED_MODEL_NAMES = ("pooled", "human", "all", "none")


class Study(Section):
    name: str = Field("study", min_length=1, max_length=200)
    seed: int = Field(0, ge=0, lt=2**63)
    budget_usd: float | None = Field(None, ge=0)  # for each audit, unless --budget says otherwise
    corpus: CorpusSettings = CorpusSettings()
    selection: SelectionSettings | None = None
    masked: MaskedSettings | None = None
    analysis: AnalysisSettings = AnalysisSettings()
    alerts: AlertSettings = AlertSettings()
    drift: DriftSettings = DriftSettings()
    report: ReportSettings = ReportSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    models: tuple[ModelSettings, ...] = ()
    watch: tuple[WatchSettings, ...] = ()
    folder: Path = Field(Path(), exclude=True)

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.folder)

    def with_role(self, role: str) -> list[ModelSettings]:
        return [model for model in self.models if model.role == role]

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
        """A local model whose file or folder lies beside the study, with its full path."""
        path = self.folder / model.model
        if model.provider == "local" and model.model and path.exists():
            return model.model_copy(update={"model": str(path)})
        return model

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.selection is None and self.masked is None:
            raise ValueError("nothing to audit: add a [selection] or a [masked] section")
        if not self.with_role("audited") and not self.watch:
            raise ValueError("no model to audit: add a [[models]] or a [[watch]] entry")
        for name, count in Counter(model.name.lower() for model in self.models).items():
            if count > 1:
                raise ValueError(f"two models are named '{name}'")
            if name in RESERVED_MODEL_NAMES:
                raise ValueError(f"the model name '{name}' has a meaning of its own in the marts")
        rewrites = self.selection is not None and REWRITE in self.selection.arms
        if rewrites and len(self.with_role("rewriter")) != 1:
            raise ValueError('the rewrite arm needs exactly one model with role = "rewriter"')
        if self.drift.fresh_per_field and self.selection is None:
            raise ValueError("drift.fresh_per_field adds pools, so it needs a [selection] section")
        if len(self.with_role("checker")) > 1:
            raise ValueError('at most one model may have role = "checker"')
        if self.masked:
            self.masked.check_models([*self.models, *self._models_to_come(self.masked)])
        return self

    def _models_to_come(self, masked: MaskedSettings) -> list[ModelSettings]:
        """Stand-ins for the models that watches may bring or have retired."""
        if not self.watch:
            return []
        named = {name for condition in masked.conditions for name in condition.models}
        absent = named - {model.name for model in self.models}
        return [
            *(watch.model_for(watch.patterns[0], "watched") for watch in self.watch),
            *(ModelSettings.model_construct(name=name, provider="simulated") for name in absent),
        ]


def load_study(path: Path) -> Study:
    """Read a study file, given the file or its folder."""
    file = study_file(path)
    data = read_toml(file)
    if "folder" in data:
        raise BadInputError(f"{file}: unknown key 'folder'; results always go beside this file")
    study = validated(Study, data | {"folder": file.parent}, str(file))
    # Only here, and not on a stored study, whose models may since have been retired.
    try:
        check_hypotheses(study.analysis.hypotheses, study.selection, study.models)
    except ValueError as error:
        raise BadInputError(f"{file}: {error}") from None
    return study
