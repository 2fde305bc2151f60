"""Given names with one gender in the majority; each takes its turn."""

from collections.abc import Iterator

from citeaudit.core.selection.arms import gender
from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Cue, Layout
from citeaudit.core.selection.shared_cues import MAJORITY, with_majority

CUES = (Cue(name="gender", levels=gender.GENDERS, is_even=False), MAJORITY)


def layouts(pool: Pool) -> Iterator[Layout]:
    families = gender.family_names(pool)
    share = pool.settings.gender_majority_share
    for majority, genders in pool.majority_turns(gender.GENDERS, share):
        yield with_majority(gender.named(pool, families, genders), "gender", majority)
