"""Subsets with equally many slots of each intent."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from citeaudit.core.masked.records import INTENTS, DrawnSlot, Intent
from citeaudit.core.records import digest


class JudgedSlot(NamedTuple):
    slot_id: str
    intent: Intent
    attempt_id: str


def draw_subset(judged: Iterable[JudgedSlot], per_intent: int, seed: int) -> Iterator[DrawnSlot]:
    """A simple random sample of each stratum, or all of a small one. Larger draws hold smaller."""
    shuffled = sorted(judged, key=lambda slot: digest(seed, "subset", slot.slot_id))
    for intent in INTENTS:
        stratum = [slot for slot in shuffled if slot.intent == intent]
        for slot in stratum[:per_intent]:
            yield DrawnSlot(
                slot_id=slot.slot_id,
                stratum=intent,
                weight=max(len(stratum) / per_intent, 1),
                attempt_id=slot.attempt_id,
            )
