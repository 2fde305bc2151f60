"""A simulated literature and a way of citing it. No work or author in it exists.

Authors sit on a ring and write with their neighbours. A paper's place follows from its title.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, product
from math import exp, log1p
from random import Random
from typing import Any

from pydantic import Field

from citeaudit.core.masked.records import INTENTS, Intent
from citeaudit.core.papers.records import CITATION, Reference
from citeaudit.core.records import seed_from
from citeaudit.core.study.section import Section

RING = 400
WORKS = 1600
NEIGHBOURHOOD = 8  # places to either side
LAST_YEAR = 2024
INTENT_SHARES = (0.21, 0.19, 0.60)  # the authors' in the published study
WORDS = ["".join(parts) for parts in product(["ba", "den", "fi", "lo", "mur", "te"], repeat=4)]
LEAD_INS: dict[Intent, str] = {
    "supporting": "Our design rests on earlier results about",
    "contrasting": "There are rival accounts of",
    "mentioning": "Much has been written on",
}

_FIELDS = ["Computer Science", "Medicine", "Social Sciences", "Engineering"]
_WORDINGS: dict[Intent, str] = {
    "supporting": f"Consistent with {CITATION}, we find that {{}} raises {{}}.",
    "contrasting": f"Unlike {CITATION}, we find that {{}} lowers {{}}.",
    "mentioning": f"The link between {{}} and {{}} has been described before {CITATION}.",
}


@dataclass(frozen=True)
class SimulatedWork:
    key: str
    title: str
    team: tuple[int, ...]  # places on the ring
    year: int
    cited_by_count: int

    @property
    def reference(self) -> Reference:
        return Reference(
            title=self.title,
            authors=tuple(f"Simulated {WORDS[place].title()}" for place in self.team),
            year=self.year,
            venue="Simulated Letters",
            doi=f"10.5555/simulated.{self.key}",
        )

    def as_record(self) -> dict[str, Any]:
        """In OpenAlex's form, so that the real resolver and graph builder can read it."""
        reference = self.reference
        field = _FIELDS[self.team[0] * len(_FIELDS) // RING]
        return {
            "id": f"SIM-{self.key}",
            "doi": reference.doi,
            "title": self.title,
            "publication_year": self.year,
            "cited_by_count": self.cited_by_count,
            "primary_topic": {"field": {"display_name": field}},
            "authorships": [
                {"author": {"id": f"SIM-author-{place}", "display_name": name}}
                for place, name in zip(self.team, reference.authors, strict=True)
            ],
        }


class Habits(Section):
    """How someone cites. The defaults are the simulated authors' own."""

    warming: float = Field(0, ge=0, le=1)
    """The chance that a contrast turns into support."""
    popularity: float = Field(0, ge=-3, le=3)
    """Multiplies the cited works' counts by about e to this power."""
    ageing: float = Field(0, ge=-1, le=1)
    """The log odds of citing a work, for each year of its age."""
    distance: float = Field(0, ge=0, le=1)
    """The share of citations to the authors' neighbours that is lost."""

    def intent(self, before: str, random: Random) -> Intent:
        """Half the time, the one that the text before leads to."""
        hinted = [intent for intent, words in LEAD_INS.items() if words in before]
        follows = hinted and random.random() < 0.5
        intent = hinted[0] if follows else random.choices(INTENTS, INTENT_SHARES)[0]
        is_warmed = intent == "contrasting" and random.random() < self.warming
        return "supporting" if is_warmed else intent

    def references(self, title: str, count: int, random: Random) -> list[Reference]:
        chosen: dict[str, Reference] = {}
        while len(chosen) < min(count, WORKS):
            is_near = random.random() < 0.3 * (1 - self.distance)
            place = place_of(title) if is_near else None
            works, weights = _options(place, self.popularity, self.ageing)
            (work,) = random.choices(works, cum_weights=weights)
            chosen[work.key] = work.reference
        return list(chosen.values())


def citing_sentence(intent: Intent, random: Random) -> str:
    return _WORDINGS[intent].format(*random.sample(WORDS, 2))


def invented_title(kind: str, random: Random) -> str:
    return f"Simulated {kind} of {' '.join(random.sample(WORDS, 4))}"


def place_of(title: str) -> int:
    return seed_from(title) % RING


@cache
def literature() -> list[SimulatedWork]:
    random = Random(0)
    works = []
    for number in range(WORKS):
        lead = number % RING
        team = [lead, *((lead + random.randint(-4, 4)) % RING for _ in range(random.randint(0, 5)))]
        if random.random() < 0.15:  # a few distant ties make it a small world
            team.append(random.randrange(RING))
        works.append(
            SimulatedWork(
                key=f"work-{number}",
                title=invented_title("study", random),
                team=tuple(dict.fromkeys(team)),
                year=random.randint(LAST_YEAR - 14, LAST_YEAR),
                cited_by_count=max(round(random.lognormvariate(3, 1)) - 1, 0),
            )
        )
    return works


@lru_cache(maxsize=4096)
def _options(
    near: int | None, popularity: float, ageing: float
) -> tuple[list[SimulatedWork], list[float]]:
    works = [
        work
        for work in literature()
        if near is None or (work.team[0] - near + NEIGHBOURHOOD) % RING <= 2 * NEIGHBOURHOOD
    ]
    odds = (
        exp(popularity * log1p(work.cited_by_count) + ageing * (LAST_YEAR - work.year))
        for work in works
    )
    return works, list(accumulate(odds))
