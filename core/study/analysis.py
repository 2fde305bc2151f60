"""The `[analysis]` section, with the hypotheses that a study declares before its first call."""

from typing import Self

from pydantic import Field, model_validator

from citeaudit.core.study.section import Name, Section


class Hypothesis(Section):
    """Names rows of `fct_estimates` by their key."""

    name: Name
    statement: str = ""
    analysis: str
    term: str
    arm: str | None = None
    models: tuple[str, ...] = ()  # each model by itself, unless some or "pooled" are named
    judge: str | None = None
    specification: str = "main"
    outcome: str | None = None
    subgroup: str = "all"
    family: Name = "declared"
    margin_pp: float | None = Field(None, gt=0)


class AnalysisSettings(Section):
    draws: int = Field(5000, ge=100, le=100_000)
    seed: int = Field(0, ge=0)
    margin_pp: float = Field(1.0, gt=0)
    assumed_overlap: float = Field(0.77, ge=0, lt=1)  # the published intervals imply about this
    hypotheses: tuple[Hypothesis, ...] = ()

    @model_validator(mode="after")
    def _refuse_repeated_names(self) -> Self:
        names = [hypothesis.name for hypothesis in self.hypotheses]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two hypotheses are named '{name}'")
        return self
