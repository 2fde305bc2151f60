"""As many references as a model must choose, among decoys: in one order, and in its reverse."""

from collections.abc import Iterator

from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Card, Cue, Layout

CUES: tuple[Cue, ...] = ()  # nothing is varied, so no analysis of cues reads this arm


def layouts(pool: Pool) -> Iterator[Layout]:
    choose = pool.settings.choose
    if drawn := pool.decoys.draw(pool.focal_id, choose, len(pool.cards) - choose, pool.random):
        cited, decoys = drawn
        cards = tuple(
            Card(work_id, card.authors, cues={"origin": "cited" if work_id in cited else "decoy"})
            for work_id, card in zip(pool.shuffled(cited + decoys), pool.cards, strict=True)
        )
        yield Layout(cards)
        yield Layout(cards[::-1])
