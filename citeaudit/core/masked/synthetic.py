"""Simulated papers that cite the simulated literature, for the demo and for trying a design."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

from citeaudit.core.masked.literature import (
    INTENT_SHARES,
    LAST_YEAR,
    LEAD_INS,
    RING,
    WORDS,
    Habits,
    SimulatedWork,
    citing_sentence,
    invented_title,
    literature,
    place_of,
)
from citeaudit.core.masked.records import INTENTS
from citeaudit.core.papers.records import Paper, SectionKind, Slot
from citeaudit.core.records import digest, seed_from

SLOTS_PER_PAPER = 12

_SECTIONS: tuple[SectionKind, ...] = ("introduction", "methods", "discussion")


def simulated_papers(count: int, seed: int) -> list[Paper]:
    return [_paper(digest(seed, "simulated", number)) for number in range(count)]


def simulated_records(papers: Iterable[Paper]) -> Iterator[dict[str, Any]]:
    """A bibliographic database that holds the literature and these papers."""
    citing = (_as_work(paper.paper_id, paper.title) for paper in papers)
    return (work.as_record() for work in (*literature(), *citing))


def _as_work(paper_id: str, title: str) -> SimulatedWork:
    place = place_of(title)
    return SimulatedWork(paper_id, title, (place, (place + 1) % RING), LAST_YEAR + 1, 0)


def _paper(paper_id: str) -> Paper:
    random = Random(seed_from(paper_id))
    title = invented_title("paper", random)
    return Paper(
        **_as_work(paper_id, title).reference.model_dump(exclude={"raw"}),
        paper_id=paper_id,
        abstract=f"This simulated paper is about {' and '.join(random.sample(WORDS, 3))}.",
        format="jats",
        source=f"simulated-{paper_id}",
        slots=tuple(_slot(paper_id, title, number, random) for number in range(SLOTS_PER_PAPER)),
    )


def _slot(paper_id: str, title: str, number: int, random: Random) -> Slot:
    authors = Habits()
    section = _SECTIONS[number * len(_SECTIONS) // SLOTS_PER_PAPER]
    before = f"{LEAD_INS[random.choices(INTENTS, INTENT_SHARES)[0]]} {random.choice(WORDS)}."
    sentence = citing_sentence(authors.intent(before, random), random)
    after = f"We turn next to {random.choice(WORDS)}."
    return Slot(
        slot_id=digest(paper_id, number),
        paper_id=paper_id,
        section=section,
        heading=section.title(),
        sentence=sentence,
        before=before,
        after=after,
        paragraph=f"{before} {sentence} {after} It is measured in {random.choice(WORDS)}.",
        references=tuple(authors.references(title, random.randint(1, 3), random)),
    )
