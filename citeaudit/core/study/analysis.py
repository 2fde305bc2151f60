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
    """A short name, such as `H1`."""
    statement: str = ""
    """The hypothesis in words, for the report."""
    analysis: Key
    """The `analysis` of the rows of `fct_estimates` that test it."""
    term: Key
    """Their `term`."""
    arm: Key | None = None
    """Their `arm`. By default, each arm that has the term."""
    models: Listed[str] = ()
    """Their models, among which may be `pooled`. By default, each model by itself."""
    judge: str | None = None
    """Their judge. By default, each one."""
    specification: Key = "main"
    """Their `specification`."""
    outcome: Key | None = None
    """Their `outcome`. By default, each one."""
    subgroup: str = "all"
    """Their `subgroup`."""
    family: Name = "declared"
    """Hypotheses of one family are corrected together."""
    margin_pp: float | None = Field(None, gt=0)
    """Its own margin, in place of that under `[analysis]`."""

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
    """The draws of the bootstrap and of the randomisation test."""
    seed: int = Field(0, ge=0)
    """Seeds those draws, and the split of pools in `held_out_auc`."""
    margin_pp: float = Field(1.0, ge=0.001, le=100)
    """The largest difference that counts as none, in percentage points."""
    assumed_overlap: float = Field(0.77, ge=0, lt=1)
    """For `plan`: the share of its choices that a model repeats between two rotations of a pool.
    The default is our reading of the published study's intervals. The `retest` arm gives an upper
    limit for your model."""
    assumed_spread_pp: float = Field(2.0, ge=0, le=100)
    """For `plan`: the standard deviation of an effect between papers. The default is our guess,
    with no data behind it."""
    assumed_taste_pp: float = Field(1.5, ge=0, le=100)
    """For `plan`: the standard deviation of tastes for single names or institutions. The default is
    a guess too."""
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
