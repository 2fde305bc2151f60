"""Affiliations with one region in the majority; each region takes its turn."""

from collections.abc import Iterator
from itertools import cycle

from citeaudit.core.selection.arms import region
from citeaudit.core.selection.pools import Pool
from citeaudit.core.selection.presentations import Cue, Layout
from citeaudit.core.selection.shared_cues import MAJORITY, with_majority

CUES = (Cue(name="region", levels=region.REGIONS, is_even=False), MAJORITY)


def layouts(pool: Pool) -> Iterator[Layout]:
    share = pool.settings.region_majority_share
    for majority, regions in pool.majority_turns(region.REGIONS, share):
        south = cycle(region.southern_subregions(pool))
        subregions = [next(south) if name == "global_south" else name for name in regions]
        yield with_majority(region.affiliated(pool, subregions), "region", majority)
