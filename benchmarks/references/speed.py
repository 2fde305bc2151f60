"""What grading costs beside reading the records, and what `check` costs beside `citeaudit sql`.

Usage: python -m benchmarks.references.speed acl_anthology_papers.jsonl.gz works.jsonl.gz STUDY

The records are invented: each joins halves of two of the Anthology's titles, and has authors of a
third paper. So all are of one field, with its common words and names, which is the hard case.
They are measured bare, and with the abstract and references of a real OpenAlex work.
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_CHILDREN, RUSAGE_SELF
from statistics import median
from tempfile import TemporaryDirectory

import orjson

from benchmarks.references.anthology import ABSENT_SHARE, damaged
from benchmarks.references.index import names
from citeaudit.core.cores import collect_garbage_seldom, usable_cores
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.core.user_files import json_records
from citeaudit.ingest.openalex.files import read_records
from citeaudit.references.lookups import look_up, resolve
from citeaudit.warehouse.raw import RawFolder

PREFIX = "https://openalex.org/"
BODY = ("abstract_inverted_index", "referenced_works")


def as_record(number, paper):
    location = {"source": {"id": f"{PREFIX}S1", "display_name": paper["venue"], "type": "journal"}}
    institutions = [{"id": f"{PREFIX}I1", "display_name": "A University", "country_code": "US"}]
    authors = [{"id": f"{PREFIX}A{number}", "display_name": name} for name in names(paper)]
    return {
        "id": f"{PREFIX}W{number}",
        "doi": f"https://doi.org/{paper['doi']}",
        "title": paper["title"],
        "type": "article",
        "publication_year": paper["year"],
        "cited_by_count": number % 100,
        "primary_location": location,
        "locations": [location],
        "primary_topic": {
            "field": {"id": f"{PREFIX}fields/17", "display_name": "Computer Science"}
        },
        "authorships": [{"author": each, "institutions": institutions} for each in authors],
    }


def write_records(path, papers, record_count, reference_count, bodies=({},)):
    """Returns damaged references, of which a fifth have no record."""
    rng, references = random.Random(0), []
    titles = [paper["title"].split() for paper in papers]
    with path.open("wb") as file:
        for number in range(record_count + round(reference_count * ABSENT_SHARE)):
            (a, b), base = rng.choices(titles, k=2), rng.choice(papers)
            title = " ".join(a[: len(a) // 2] + b[len(b) // 2 :])
            paper = base | {"title": title, "doi": f"10.5555/{number}"}
            if number >= record_count - reference_count * (1 - ABSENT_SHARE):
                references.append(damaged(paper, rng.choice(papers), rng)[1])
            if number < record_count:
                record = as_record(number, paper) | bodies[number % len(bodies)]
                file.write(orjson.dumps(record) + b"\n")
    return references


def read_and_grade(path, references):
    collect_garbage_seldom()  # as the command does
    started = time.perf_counter()
    for _ in read_records(path):
        pass
    read = time.perf_counter()
    with TemporaryDirectory() as folder:
        store = RawFolder(Path(folder))
        look_up(references, ResolverSettings(works=path.name), folder=path.parent, store=store)
        grades = Counter(each.grade for each in resolve(references, store).values())
    own, child = (resource.getrusage(who).ru_maxrss for who in (RUSAGE_SELF, RUSAGE_CHILDREN))
    peak_mb = (own + child * usable_cores()) / 1024
    return read - started, time.perf_counter() - read, peak_mb, grades


def command_seconds(*arguments):
    """The median processor time of five runs."""

    def once():
        before = resource.getrusage(RUSAGE_CHILDREN)
        done = subprocess.run([sys.executable, "-m", "citeaudit", *arguments], capture_output=True)
        assert done.returncode in (0, 3), done.stderr
        after = resource.getrusage(RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return median(once() for _ in range(5))


def as_bibtex(number, reference):
    fields = {"title": reference.title, "author": " and ".join(reference.authors)}
    text = ", ".join(f"{name} = {{{value}}}" for name, value in fields.items())
    return f"@article{{key{number}, {text}, year = {reference.year}}}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    parser.add_argument("works", type=Path)
    parser.add_argument("study", help="Any study that has been run.")
    parser.add_argument("--records", type=int, default=1_000_000)
    arguments = parser.parse_args()
    papers = list(json_records(arguments.papers))
    with TemporaryDirectory() as folder:
        works, bibliography = Path(folder, "works.jsonl"), Path(folder, "references.bib")
        references = write_records(works, papers, 1000, 50)
        bibliography.write_text("".join(map(as_bibtex, range(50), references)), encoding="utf-8")
        check = command_seconds("check", bibliography, "--works", works)
        sql = command_seconds("sql", arguments.study, "select 1")
        print(f"check {check:.2f} s, sql {sql:.2f} s: {check / sql:.2f} times as long")

        real = [
            {key: orjson.Fragment(orjson.dumps(work[key])) for key in BODY}
            for work in json_records(arguments.works)
        ]
        for bodies in (real, [{}]):
            references = write_records(works, papers, arguments.records, 10_000, bodies)
            with ProcessPoolExecutor(1, get_context("spawn")) as alone:
                measured = alone.submit(read_and_grade, works, references)
                read, graded, peak_mb, grades = measured.result()
            print(
                f"{arguments.records:,} records in {works.stat().st_size / 1e6:,.0f} MB: {grades}"
            )
            print(f"read {read:.1f} s, graded {graded:.1f} s: {graded / read:.2f} times")
            print(f"{peak_mb:.0f} MB in all processes", flush=True)


if __name__ == "__main__":
    main()
