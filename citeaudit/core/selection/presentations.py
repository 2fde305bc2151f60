"""What a model is shown, as the frozen plan keeps it."""

from dataclasses import dataclass, field
from typing import Literal

from citeaudit.core.records import Record


class Cue(Record):
    """Something an arm varies: for each candidate, for the whole prompt, or for one target."""

    name: str
    levels: tuple[str, ...]  # the first is the base of every contrast
    scope: Literal["candidate", "prompt", "target"] = "candidate"
    # What the design promises, and the checks hold it to.
    is_rotated: bool = True  # each candidate has each level equally often
    is_even: bool = True  # each prompt has the levels in equal shares


@dataclass(frozen=True, slots=True)
class Card:
    """One displayed candidate. A plan holds hundreds of thousands, hence the slots."""

    work_id: str
    authors: str
    lines: dict[str, str] = field(default_factory=dict)  # shown between authors and abstract
    cues: dict[str, str] = field(default_factory=dict)
    institution_id: str | None = None
    abstract: str | None = None  # shown instead of the work's own


@dataclass(frozen=True, slots=True)
class Layout:
    """One rotation of a pool. Where a text is None, the standard one is shown."""

    cards: tuple[Card, ...]
    request: str | None = None
    focal_text: str | None = None


class Presentation(Record):
    presentation_id: str
    arm: str
    focal_id: str
    rotation: int
    layout: Layout


class ArmPlan(Record):
    arm: str
    cues: tuple[Cue, ...]
    presentations: tuple[Presentation, ...]
