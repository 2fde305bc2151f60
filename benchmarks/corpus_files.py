"""Time and memory to pick a corpus out of snapshot parts that hold a million generated works.

Every work qualifies as a focal paper, which is the worst case for memory.
"""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks.figures import Figure
from benchmarks.side_by_side import beside_released
from benchmarks.versions import Timing, Version, kept_folder
from citeaudit.seeds.tables import countries, fields
from tests.harness import write_study

WORKS, WORKS_PER_PART = 1_000_000, 50_000
FIRST_ID = 4_000_000_000
PREFIX = "https://openalex.org/"

_STUDY = """
[corpus]
works = '{works}'
[selection]
[[models]]
name = "tfidf"
provider = "local"
model = "tfidf"
"""


def measure() -> Iterator[Figure]:
    if not ((works := kept_folder("works")) / "whole").exists():
        _write_parts(works, WORKS)

    def plan(version: Version) -> Timing:
        with TemporaryDirectory() as folder:
            return version.timed("plan", write_study(Path(folder), _STUDY.format(works=works)))

    yield from beside_released("a million works", plan, at_most=0.25)


def _write_parts(folder: Path, count: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(0)
    field_names, codes = list(fields()), list(countries())
    abstract = {f"word{position}": [position] for position in range(180)}

    def work(number: int) -> dict[str, object]:
        employer = rng.randrange(100_000)
        institution = {
            "id": f"{PREFIX}I{employer}",
            "display_name": f"Generated institution {employer}",
            "country_code": codes[employer % len(codes)],
        }
        cited = rng.sample(range(FIRST_ID, FIRST_ID + count), 60)
        return {
            "id": f"{PREFIX}W{FIRST_ID + number}",
            "title": f"Generated findings of study number {number}",
            "type": "article",
            "updated_date": "2026-01-01T00:00:00.000000",
            "primary_topic": {"field": {"display_name": rng.choice(field_names)}},
            "abstract_inverted_index": abstract,
            "authorships": [{"institutions": [institution]}] * 5,
            "referenced_works": [f"{PREFIX}W{reference}" for reference in cited],
        }

    for part, start in enumerate(range(0, count, WORKS_PER_PART)):
        with gzip.open(folder / f"part_{part:04d}.gz", "wb", compresslevel=1) as file:
            for number in range(start, min(count, start + WORKS_PER_PART)):
                file.write(orjson.dumps(work(number)) + b"\n")
    (folder / "whole").touch()
