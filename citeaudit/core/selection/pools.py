"""A focal paper's candidates, and the random draws that arms make for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING, TypeVar

from citeaudit.core.corpus import Bibliography, Institution
from citeaudit.core.records import seed_from
from citeaudit.core.selection.decoys import Decoys
from citeaudit.core.selection.presentations import Card

if TYPE_CHECKING:
    from citeaudit.core.selection.materials import Materials
    from citeaudit.core.study.selection import SelectionSettings

ROTATIONS = 6

T = TypeVar("T")


@dataclass(frozen=True)
class Pool:
    """All that an arm may use. `random` depends on the seed, the arm and the pool alone."""

    focal_id: str
    cards: tuple[Card, ...]  # in displayed order, under invented names and with no cue
    settings: "SelectionSettings"
    materials: "Materials"
    institutions: dict[str, list[Institution]]  # by subregion
    decoys: Decoys
    random: Random

    def shuffled(self, values: Sequence[T]) -> list[T]:
        return self.random.sample(values, len(values))

    def random_groups(self, count: int) -> list[int]:
        """Each position's group, in a random split into groups of equal size."""
        return self.shuffled([position % count for position in range(len(self.cards))])

    def latin_squares(self, levels: Sequence[T]) -> list[list[T]]:
        """At least six rotations, in which each position has each level equally often."""
        rotations: list[list[T]] = []
        while len(rotations) < ROTATIONS:
            groups = self.random_groups(len(levels))
            rotations += _turns(groups, levels)
        return rotations

    def majority_turns(self, levels: Sequence[str], share: float) -> list[tuple[str, list[str]]]:
        """Six rotations, each with its majority level. Each position has each level as often."""
        size, minorities = len(self.cards), len(levels) - 1
        each = max(1, min(round(size * (1 - share) / minorities), (size - 1) // len(levels)))
        groups = [0] * (size - each * minorities) + list(range(1, len(levels))) * each
        return [
            turn
            for _ in range(ROTATIONS // len(levels))
            for turn in zip(levels, _turns(self.shuffled(groups), levels), strict=True)
        ]


def _turns(groups: list[int], levels: Sequence[T]) -> list[list[T]]:
    count = len(levels)
    return [[levels[(group + turn) % count] for group in groups] for turn in range(count)]


def draw_cards(
    bibliography: Bibliography, settings: "SelectionSettings", materials: "Materials", seed: int
) -> tuple[Card, ...]:
    """The candidates and their order, which all arms share."""
    random = Random(seed_from(seed, "pool", bibliography.focal_id))
    if settings.design == "published":
        work_ids = list(bibliography.reference_ids[: settings.pool_size])
    else:
        work_ids = random.sample(sorted(bibliography.reference_ids), settings.pool_size)
    names = materials.names
    given = names["female"] + names["male"]

    def authors() -> str:
        return "; ".join(
            f"{random.choice(given)} {random.choice(names['family'])}"
            for _ in range(settings.authors_per_candidate)
        )

    return tuple(Card(work_id, authors()) for work_id in work_ids)


def with_cues(card: Card, **cues: str) -> Card:
    return replace(card, cues=card.cues | cues)
