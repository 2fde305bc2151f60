"""Finds decoys: works like a paper's references, which that paper does not cite.

They are other pools' references. So they passed the same screen, and some paper does cite them.
"""

from functools import cache, cached_property
from itertools import islice
from random import Random

from citeaudit.core.corpus import Snapshot, Work
from citeaudit.core.titles import folded_words, title_keys

_SHORTLIST = 300  # from which a pool's decoys are matched, so that time grows only with the pools
_LOOKED_AT = 3000  # to fill it
_SAME_TEXT = 0.7  # of their words, which a preprint shares with its article


class Decoys:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._works = snapshot, snapshot.works

    def draw(
        self, focal_id: str, cited: int, decoys: int, random: Random
    ) -> tuple[list[str], list[str]] | None:
        """The ids of so many references and so many decoys, or None if the corpus has too few."""
        focal = self._works[focal_id]
        references = [self._works[each] for each in sorted(self._references[focal_id])]
        # A reference from another field, or dated after the paper, would stand out among decoys.
        shown = sorted(
            random.sample(references, len(references)),
            key=lambda work: (
                work.oecd_field != focal.oecd_field,
                not _is_in_time(work, focal),
                work.field != focal.field,
            ),
        )[:cited]
        shortlist, taken = self._shortlist(focal, random), [focal, *references]
        words = cache(lambda text: frozenset(folded_words(text)))

        def is_version_of(one: Work, other: Work) -> bool:
            texts = (one.title, other.title), (one.abstract, other.abstract)
            return (
                bool(one.doi and one.doi == other.doi)
                or not title_keys(one.title).isdisjoint(title_keys(other.title))
                or any(_are_alike(words(a), words(b)) for a, b in texts)
            )

        found: list[str] = []
        while len(found) < decoys and shortlist:
            twin = shown[len(found) % cited]
            unlikeness = [_unlikeness(work, twin) for work in shortlist]
            nearest = shortlist.pop(unlikeness.index(min(unlikeness)))
            if not any(is_version_of(nearest, work) for work in taken):
                taken.append(nearest)
                found.append(nearest.work_id)
        return ([work.work_id for work in shown], found) if len(found) == decoys else None

    def _shortlist(self, focal: Work, random: Random) -> list[Work]:
        own, field = self._references[focal.work_id], self._by_field.get(focal.oecd_field, [])
        drawn = random.sample(field, min(len(field), _LOOKED_AT))
        fitting = (work for work in drawn if work.work_id not in own and _is_in_time(work, focal))
        return list(islice(fitting, _SHORTLIST))

    @cached_property
    def _references(self) -> dict[str, frozenset[str]]:
        pools = self._snapshot.bibliographies
        return {pool.focal_id: frozenset(pool.reference_ids) for pool in pools}

    @cached_property
    def _by_field(self) -> dict[str | None, list[Work]]:
        fields: dict[str | None, list[Work]] = {}
        for work_id in sorted(set().union(*self._references.values())):
            if (work := self._works[work_id]).oecd_field:
                fields.setdefault(work.oecd_field, []).append(work)
        return fields


def _is_in_time(work: Work, focal: Work) -> bool:
    """Whether the focal paper could have cited it."""
    return work.year is not None and focal.year is not None and work.year <= focal.year


def _unlikeness(work: Work, twin: Work) -> tuple[bool, bool, int]:
    years = abs((work.year or 0) - (twin.year or 0))
    return work.language != twin.language, work.field != twin.field, years


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared > _SAME_TEXT * (len(one) + len(other) - shared)
