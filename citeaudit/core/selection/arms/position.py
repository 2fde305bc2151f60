"""Only the order changes: each candidate stands twice in each third of the list."""

from collections.abc import Iterator

from citeaudit.core.selection.pools import Pool, with_cues
from citeaudit.core.selection.presentations import Cue, Layout

THIRDS = ("first_third", "middle_third", "last_third")
CUES = (Cue(name="list_third", levels=THIRDS),)


def layouts(pool: Pool) -> Iterator[Layout]:
    for thirds in pool.latin_squares(THIRDS):
        cards = [with_cues(c, list_third=t) for c, t in zip(pool.cards, thirds, strict=True)]
        in_order = sorted(pool.shuffled(cards), key=lambda c: THIRDS.index(c.cues["list_third"]))
        yield Layout(tuple(in_order))
