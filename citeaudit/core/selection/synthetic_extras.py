"""Prominence and a second snapshot for a simulated corpus. All of it is invented."""

from collections.abc import Mapping, Sequence
from random import Random

from citeaudit.core.corpus import Work
from citeaudit.core.extras import Mention, PoolProminence, SecondSnapshot
from citeaudit.core.records import now, seed_from
from citeaudit.core.selection.synthetic import SOURCE

WITHHELD_SHARE = 0.3
LOST_SHARE = 0.02
CHANGED_SHARE = 0.01


def simulated_prominence(focal: Work, candidates: Sequence[Work], seed: int) -> PoolProminence:
    """References whose words recur in the focal abstract are mentioned somewhat more often."""
    random, today = Random(seed_from(seed, "prominence", focal.work_id)), now().date()
    if random.random() < WITHHELD_SHARE:
        return PoolProminence(focal_id=focal.work_id, fetched_on=today, status="withheld")
    focal_words, mentions = set(focal.abstract.split()), []
    for work in candidates:
        words = set(work.abstract.split())
        count = round(random.lognormvariate(3 * len(words & focal_words) / len(words) - 0.3, 0.7))
        mentions.append(
            Mention(mag_id=work.work_id, context_count=count, is_influential=count >= 4)
        )
    return PoolProminence(
        focal_id=focal.work_id, fetched_on=today, status="found", mentions=tuple(mentions)
    )


def simulated_second_snapshot(works: Mapping[str, Work], seed: int) -> SecondSnapshot:
    """A few works are gone, and a few have taken another work's field and countries."""
    random, donors, later = Random(seed_from(seed, "second snapshot")), list(works.values()), {}
    for work_id, work in works.items():
        luck = random.random()
        if luck < CHANGED_SHARE:
            changes = random.choice(donors).model_dump(
                include={"field", "oecd_field", "first_author_country", "countries"}
            )
            later[work_id] = work.model_copy(update=changes)
        elif luck < 1 - LOST_SHARE:
            later[work_id] = work
    return SecondSnapshot(taken_on=now().date(), source=SOURCE, works=later)
