"""What is kept beside the corpus: embedding cosines, prominence and a second snapshot."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from citeaudit.core.corpus import Work
from citeaudit.core.records import Record
from citeaudit.core.titles import normalise_title

Pools = Mapping[str, list[str]]  # each focal paper's id, with its candidates' ids


class PoolRecord(Record):
    focal_id: str


class PoolCosines(PoolRecord):
    cosines: dict[str, float]  # by candidate


class Mention(Record):
    """How a focal paper cites one of its references, as Semantic Scholar has it."""

    doi: str | None = None
    mag_id: str | None = None
    title: str | None = None
    context_count: int | None = None
    is_influential: bool | None = None


class PoolProminence(PoolRecord):
    fetched_on: date
    status: Literal["found", "no_doi", "not_found", "withheld"]
    mentions: tuple[Mention, ...] = ()

    def of(self, work: Work) -> Mention:
        """A candidate's prominence, with both values unknown if it cannot be told."""
        # A paper whose full text was never read lists its references with no contexts at all.
        if not any(mention.context_count for mention in self.mentions):
            return Mention()
        # OpenAlex kept the numbers of the works that it took over from Microsoft Academic.
        mag_id = work.work_id.removeprefix("W")
        found = [
            mention
            for mention in self.mentions
            if (work.doi and mention.doi == work.doi) or mention.mag_id == mag_id
        ]
        if not found:
            namesakes = self._by_title.get(normalise_title(work.title), [])
            found = namesakes if len(namesakes) == 1 else []
        return max(found, key=lambda mention: mention.context_count or 0, default=Mention())

    @cached_property
    def _by_title(self) -> dict[str, list[Mention]]:
        titled: dict[str, list[Mention]] = {}
        for mention in self.mentions:
            if title := normalise_title(mention.title or ""):
                titled.setdefault(title, []).append(mention)
        return titled


class SecondSnapshot(Record):
    taken_on: date
    source: str
    works: dict[str, Work]


@dataclass(frozen=True)
class Extras:
    """All that one audit has of them. The mappings are by focal paper."""

    cosines: Mapping[str, PoolCosines] = field(default_factory=dict)
    prominence: Mapping[str, PoolProminence] = field(default_factory=dict)
    second_snapshot: SecondSnapshot | None = None
    second_prominence: Mapping[str, PoolProminence] = field(default_factory=dict)
