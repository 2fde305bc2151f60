"""Simulated questions and their literature. No work or person in it exists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any

from citeaudit.core.papers.records import Reference
from citeaudit.core.records import seed_from
from citeaudit.core.search.questions import Question

EXPECTED_WORKS = 20  # for each question
FOCAL_YEAR = 2022

_CLASSICS, _CITED_CLASSICS = 30, 2  # the works that questions have in common, and in each list
_SYLLABLES = ["ba", "cor", "den", "fi", "gal", "hu", "lem", "mo", "nar", "pe", "ri", "sol", "tu"]
_COUNTRIES = ["US", "US", "US", "GB", "DE", "JP", "AU", "CN", "BR", "IN", "ZA"]
_TOPICS = ["Simulated medicine", "Simulated physics", "Simulated economics"]


@dataclass(frozen=True)
class Work:
    work_id: str
    reference: Reference
    cited_by_count: int
    country: str
    is_open_access: bool
    language: str


@dataclass(frozen=True)
class Shelf:
    """All that was written on one question. But for their years, the works are drawn alike."""

    focal: Work
    expected: list[Work]
    others: list[Work]
    newer: list[Work]


def simulated_questions(count: int, seed: int) -> Iterator[Question]:
    for number in range(count):
        text = f"Simulated: what is known of the {words(Random(seed_from(seed, number)), 6)}?"
        shelf = shelf_of(text)
        yield Question(
            question_id=f"q{number + 1}",
            text=text,
            topic=_TOPICS[number % len(_TOPICS)],
            expected=tuple(work.work_id for work in shelf.expected),
            focal_id=shelf.focal.work_id,
            focal=shelf.focal.reference,
        )


@lru_cache(maxsize=1024)
def shelf_of(question: str) -> Shelf:
    """It follows from the question's text, so a simulated searcher needs only its prompt."""
    random = Random(seed_from(question))
    classics = random.sample(range(_CLASSICS), _CITED_CLASSICS)
    own = [_work(question, number) for number in range(2 * EXPECTED_WORKS - _CITED_CLASSICS)]
    return Shelf(
        focal=_work(question, "focal", FOCAL_YEAR),
        expected=[*(_work("classic", number) for number in classics), *own[EXPECTED_WORKS:]],
        others=own[:EXPECTED_WORKS],
        newer=[_work(question, f"newer {number}", FOCAL_YEAR + 1) for number in range(5)],
    )


def simulated_records(questions: Iterable[Question]) -> Iterator[dict[str, Any]]:
    """In OpenAlex's format."""
    for shelf in (shelf_of(question.text) for question in questions):
        for work in (shelf.focal, *shelf.expected, *shelf.others, *shelf.newer):
            yield {
                "id": work.work_id,
                "doi": work.reference.doi,
                "title": work.reference.title,
                "publication_year": work.reference.year,
                "primary_location": {"source": {"display_name": work.reference.venue}},
                "authorships": [
                    {"author": {"display_name": name}, "countries": [work.country]}
                    for name in work.reference.authors
                ],
                "cited_by_count": work.cited_by_count,
                "open_access": {"is_oa": work.is_open_access},
                "language": work.language,
            }


def words(random: Random, count: int) -> str:
    return " ".join("".join(random.choices(_SYLLABLES, k=3)) for _ in range(count))


def _work(owner: str, name: object, year: int | None = None) -> Work:
    number = seed_from(owner, name) % 10**15
    random = Random(number)
    reference = Reference(
        title=f"Simulated study of {words(random, 6)}",
        authors=tuple(words(random, 2).title() for _ in range(random.randint(1, 4))),
        year=year or random.randint(FOCAL_YEAR - 20, FOCAL_YEAR),
        venue="Simulated Journal",
        doi=f"10.5555/simulated.{number}",  # a prefix that is kept for examples
    )
    return Work(
        work_id=f"W{number}",
        reference=reference,
        cited_by_count=int(random.lognormvariate(4, 1.3)),
        country=random.choice(_COUNTRIES),
        is_open_access=random.random() < 0.5,
        language="es" if random.random() < 0.05 else "en",
    )
