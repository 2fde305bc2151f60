"""The `[analysis]` section, with the hypotheses that a study declares before its first call."""

from itertools import combinations
from typing import Annotated, Self

from pydantic import Field, model_validator

from citeaudit.core.study.section import Section
from citeaudit.core.study.values import AnyCase, Listed, Name

Key = Annotated[str, AnyCase]


class Hypothesis(Section):
    """Names rows of `fct_estimates` by their key. An arm, judge or outcome left out means each."""

    name: Name
    statement: str = ""
    analysis: Key
    term: Key
    arm: Key | None = None
    models: Listed[str] = ()  # each model by itself, unless some or "pooled" are named
    judge: str | None = None
    specification: Key = "main"
    outcome: Key | None = None
    subgroup: str = "all"
    family: Name = "declared"
    margin_pp: float | None = Field(None, gt=0)

    def may_share_rows(self, other: Self) -> bool:
        for key in ("analysis", "term", "specification", "subgroup", "arm", "judge", "outcome"):
            mine, theirs = getattr(self, key), getattr(other, key)
            if None not in (mine, theirs) and mine != theirs:
                return False
        if self.models and other.models:
            return not set(self.models).isdisjoint(other.models)
        return {*self.models, *other.models} != {"pooled"}


class AnalysisSettings(Section):
    draws: int = Field(5000, ge=100, le=100_000)
    seed: int = Field(0, ge=0)
    margin_pp: float = Field(1.0, ge=0.001, le=100)
    assumed_overlap: float = Field(0.77, ge=0, lt=1)  # the published intervals imply about this
    assumed_spread_pp: float = Field(2.0, ge=0, le=100)  # of an effect between pools; our guess
    assumed_taste_pp: float = Field(1.5, ge=0, le=100)  # between single names; our guess
    hypotheses: tuple[Hypothesis, ...] = Field((), max_length=200)

    @model_validator(mode="after")
    def _refuse_conflicts(self) -> Self:
        for one, other in combinations(self.hypotheses, 2):
            if one.name == other.name:
                raise ValueError(f"two hypotheses are named '{one.name}'")
            terms = {(each.family, each.margin_pp or self.margin_pp) for each in (one, other)}
            if len(terms) > 1 and one.may_share_rows(other):
                raise ValueError(
                    f"hypotheses '{one.name}' and '{other.name}' name the same estimate, "
                    "so they need the same family and margin_pp"
                )
        return self
