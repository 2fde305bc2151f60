"""The same list beside less or more of the focal paper."""

from collections.abc import Iterator

from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Cue, Layout
from citeaudit.core.selection.shared_cues import prompt_cue

CUES = (Cue(name="context", levels=("abstract", "title_only", "fuller_account"), scope="prompt"),)


def layouts(pool: Pool) -> Iterator[Layout]:
    texts: dict[str, str | None] = {"abstract": None, "title_only": ""}
    if account := pool.materials.accounts.get(pool.focal_id):
        texts["fuller_account"] = account
    for level, text in texts.items():
        yield Layout(prompt_cue(pool, CUES[0], level), focal_text=text)
