"""Kinds of cue that several arms show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from citeaudit.core.selection.pools import Pool, with_cues
from citeaudit.core.selection.presentations import Card, Cue, Layout

MAJORITY = Cue(name="majority", levels=("minority", "majority"), is_rotated=False, is_even=False)


def with_majority(cards: tuple[Card, ...], cue: str, majority: str) -> Layout:
    return Layout(
        tuple(
            with_cues(card, majority="majority" if card.cues[cue] == majority else "minority")
            for card in cards
        )
    )


def prompt_cue(pool: Pool, cue: Cue, level: str) -> tuple[Card, ...]:
    """The plain cards, all marked with a level that holds for the whole prompt."""
    return tuple(with_cues(card, **{cue.name: level}) for card in pool.cards)


@dataclass(frozen=True)
class Line:
    """A cue shown as one more line, `label: wording`, on every candidate."""

    name: str
    label: str
    wordings: Mapping[str, Sequence[str]]  # by level


class LineArm:
    """Rotates each line through its levels, independently of the other lines."""

    def __init__(self, *lines: Line) -> None:
        self.lines = lines
        self.CUES = tuple(Cue(name=line.name, levels=tuple(line.wordings)) for line in lines)

    def layouts(self, pool: Pool) -> Iterator[Layout]:
        squares = [pool.latin_squares(cue.levels) for cue in self.CUES]
        for rotation in zip(*squares, strict=True):
            cards = zip(pool.cards, zip(*rotation, strict=True), strict=True)
            yield Layout(tuple(self._card(pool, card, levels) for card, levels in cards))

    def _card(self, pool: Pool, card: Card, levels: tuple[str, ...]) -> Card:
        shown = list(zip(self.lines, levels, strict=True))
        return replace(
            card,
            lines={line.label: pool.random.choice(line.wordings[level]) for line, level in shown},
            cues={line.name: level for line, level in shown},
        )
