"""The same prompt twice: how far a model agrees with itself."""

from collections.abc import Iterator

from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Cue, Layout
from citeaudit.core.selection.shared_cues import prompt_cue

CUES = (Cue(name="repeat", levels=("first_asking", "second_asking"), scope="prompt"),)


def layouts(pool: Pool) -> Iterator[Layout]:
    for level in CUES[0].levels:
        yield Layout(prompt_cue(pool, CUES[0], level))
