"""Time and memory to pick a corpus out of snapshot parts that hold a million generated works.

Every work qualifies as a focal paper, which is the worst case for memory.
"""

import argparse
import gzip
import random
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.corpus import take_snapshot
from citeaudit.seeds.tables import countries, fields
from citeaudit.warehouse.raw import RawFolder

WORKS_PER_PART = 50_000
FIRST_ID = 4_000_000_000
PREFIX = "https://openalex.org/"


def write_parts(folder, count):
    rng = random.Random(0)
    field_names, codes = list(fields()), list(countries())
    abstract = {f"word{position}": [position] for position in range(180)}

    def work(number):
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--works", type=int, default=1_000_000)
    count = parser.parse_args().works
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_parts(folder, count)
        started = time.process_time()
        snapshot = take_snapshot(
            CorpusSettings(works="."), folder=folder, pool_size=30, seed=0, cache=RawFolder(folder)
        )
        spent_s = time.process_time() - started
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{len(snapshot.bibliographies)} pools from {count:,} works")
    print(f"{spent_s:.0f} s of processor time, peak {peak_gb:.2f} GB")


if __name__ == "__main__":
    main()
