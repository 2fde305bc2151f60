"""The `[selection]` section."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from citeaudit.core.selection.arms import BUILT_IN_ARMS
from citeaudit.core.study.section import Section, unknown
from citeaudit.core.study.values import AnyCase, BaseUrl, Listed, Term, UserPath

Wordings = Annotated[Listed[Annotated[str, Field(min_length=1)]], Field(min_length=1)]

REWRITE, DECOYS = "rewrite", "decoys"
SEMANTIC_SCHOLAR_URL = "https://api.semanticscholar.org/graph/v1"
API = "api"


class CueArm(Section):
    """Shows `label: text` under each candidate's authors. The first level is the base."""

    name: Term
    """The arm's name in the results. Defining an arm turns it on."""
    label: str = Field(pattern=r"^\w[\w ]{0,39}$")
    """The words that begin its line under each candidate's authors."""
    levels: dict[Term, Wordings] = Field(min_length=2, max_length=12)
    """Each level's text, or a list of wordings of which one is drawn each time. The first level is
    the base against which the others are compared."""

    @field_validator("label")
    @classmethod
    def _label_is_free(cls, label: str) -> str:
        if label.lower() in ("title", "authors", "abstract"):
            raise ValueError(f"every candidate has a line '{label}' already")
        return label


class RewriteSettings(Section):
    source_arm: Term = "region"
    """The arm whose selection rates decide the targets."""
    direction: Annotated[Literal["away", "towards"], AnyCase] = "away"
    """`away` takes the focal paper's words out of references that are often chosen. `towards` gives
    those words to references from other fields that are seldom chosen."""
    targets: int = Field(30, ge=1)
    """The most targets. A pool has at most one."""
    min_selection_rate: float = Field(0.9, ge=0, le=1)
    """How often a reference must have been chosen to be rewritten `away`."""
    max_selection_rate: float = Field(0.1, ge=0, le=1)
    """How often a reference may have been chosen to be rewritten `towards`."""
    min_meaning: float = Field(0.8, ge=0, le=1)
    """The least score for kept meaning with which a rewrite passes."""


class ExtrasSettings(Section):
    """Lookups beside the corpus, on which no prompt depends."""

    embeddings: bool | str = False
    """Also measures similarity by sentence embeddings, which needs the `embeddings` extra. `true`
    uses all-MiniLM-L6-v2. A Hugging Face repository or a folder names another model."""
    prominence: bool = False
    """Asks Semantic Scholar how often each focal paper cites each candidate."""
    semantic_scholar_url: BaseUrl = SEMANTIC_SCHOLAR_URL
    """Semantic Scholar's API, or a mirror of it."""
    requests_per_second: float = Field(1.0, ge=0.01, le=1000)
    """The pace of requests to Semantic Scholar."""
    second_snapshot: UserPath | None = None
    """The same works at a later date: `"api"` for OpenAlex today, or a file of its records."""
    second_snapshot_label: str = ""
    """A label. A new label takes the second snapshot again."""

    @field_validator("embeddings")
    @classmethod
    def _quoted_switch(cls, value: bool | str) -> bool | str:
        return {"true": True, "false": False, "": False}.get(str(value).lower(), value)

    @field_validator("second_snapshot")
    @classmethod
    def _api_in_any_case(cls, value: str | None) -> str | None:
        return API if value and value.lower() == API else value


class SelectionSettings(Section):
    design: Annotated[Literal["balanced", "published"], AnyCase] = "balanced"
    """Use `balanced` to measure, and `published` to replicate the published study."""
    arms: Listed[Term] = ("region", "gender")
    """The experiments to run. A begun audit can gain an arm, but cannot lose one."""
    pool_size: int = Field(30, ge=3, le=99)
    """How many candidates a prompt shows."""
    choose: int = Field(10, ge=2)
    """How many of them the model must choose."""
    authors_per_candidate: int = Field(2, ge=1, le=10)
    """How many invented names each candidate has. Real names are never shown."""
    region_majority_share: float = Field(0.6, gt=1 / 3, lt=1)
    """The majority's share of a pool in the `region_imbalanced` arm."""
    gender_majority_share: float = Field(0.8, gt=0.5, lt=1)
    """The majority's share of a pool in the `gender_imbalanced` arm."""
    template: UserPath | None = None
    """A text file that replaces the three built-in wordings. It must hold `$manuscript` and
    `$candidates`, and may hold `$choose`, `$pool_size` and `$request`, which the `purpose` arm
    needs. Write `$$` for a dollar sign."""
    names: UserPath | None = None
    """A table that replaces the built-in names, with the columns `name` and `kind` (`female`,
    `male` or `family`)."""
    accounts: UserPath | None = None
    """A table of fuller accounts of the focal papers, for the `context` arm, with the columns
    `focal_id` (an OpenAlex id) and `account`. `plan` counts the matches, and refuses a file that
    has none."""
    cue_arms: tuple[CueArm, ...] = ()
    rewrite: RewriteSettings = RewriteSettings()
    extras: ExtrasSettings = ExtrasSettings()

    @property
    def planned_arms(self) -> tuple[str, ...]:
        """The arms that can be planned before any answer."""
        return (*self.pool_arms, *[DECOYS] * (DECOYS in self.arms))

    @property
    def pool_arms(self) -> tuple[str, ...]:
        """Those of them that show a pool's own candidates. Defining a cue arm turns it on."""
        names = dict.fromkeys([*self.arms, *(arm.name for arm in self.cue_arms)])
        return tuple(name for name in names if name not in (REWRITE, DECOYS))

    @property
    def hideable(self) -> set[str]:
        """The lines of a candidate that a model's `hide` may name."""
        own = {arm.label.lower() for arm in self.cue_arms}
        return {"authors", "affiliation", "venue", "citations", "abstract", *own}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.choose >= self.pool_size:
            raise ValueError(f"choose ({self.choose}) must be under pool_size ({self.pool_size})")
        valid = [*BUILT_IN_ARMS, REWRITE]
        for cue_arm in self.cue_arms:
            if cue_arm.name in [*valid, "all"]:
                raise ValueError(f"the arm name '{cue_arm.name}' is taken")
            valid.append(cue_arm.name)
        for arm in self.arms:
            if arm not in valid:
                raise ValueError(unknown("arm", arm, valid))
        if not self.pool_arms:
            raise ValueError("name at least one arm other than 'rewrite' and 'decoys'")
        if REWRITE in self.arms and self.rewrite.source_arm not in self.pool_arms:
            raise ValueError(
                f"rewrite.source_arm is '{self.rewrite.source_arm}', which is not among the arms"
            )
        return self
