"""How often the resolver finds a damaged reference, and how often it finds the wrong work.

Usage: python benchmarks/resolver.py acl_anthology_papers.jsonl.gz [--references N]
"""

import argparse
import random
import re
import time
import unicodedata
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from citeaudit.core.papers.records import Reference
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.core.titles import title_keys
from citeaudit.core.user_files import json_records
from citeaudit.references.lookups import look_up, resolve
from citeaudit.warehouse.raw import RawFolder

ABSENT_SHARE = 0.2
LATEX_ACCENTS = {"\u0301": "'", "\u0300": "`", "\u0308": '"', "\u0302": "^", "\u0303": "~"}


def without_accents(text):
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def as_latex(text):
    text = re.sub(r"([&%#_])", r"\\\1", unicodedata.normalize("NFD", text))
    text = re.sub(r"\b([A-Z]{2,}|[A-Z](?=[a-z]))", r"{\1}", text)
    accented = f"([a-z])([{''.join(LATEX_ACCENTS)}])"
    return re.sub(accented, lambda m: f"{{\\{LATEX_ACCENTS[m[2]]}{m[1]}}}", text)


CASES = (str, str.lower, str.upper, str.title)
PUNCTUATION = (
    str,
    lambda text: text + ".",
    lambda text: re.sub(r"[^\w\s]", "", text),
    lambda text: re.sub(r"[^\w\s]", " ", text),
)
SPELLINGS = (str, without_accents, as_latex)


def names(paper):
    return [f"{author['first'] or ''} {author['last']}".strip() for author in paper["authors"]]


def as_openalex(number, paper):
    return {
        "id": f"W{number}",
        "doi": paper["doi"],
        "title": paper["title"],
        "publication_year": paper["year"],
        "primary_location": {"source": {"display_name": paper["venue"]}},
        "authorships": [{"author": {"display_name": name}} for name in names(paper)],
    }


def damaged(paper, other, rng):
    """Half the DOIs are lost, and one reference in twenty carries another paper's. No venue."""
    title = paper["title"]
    for damages in (CASES, PUNCTUATION, SPELLINGS):
        title = rng.choice(damages)(title)
    doi = rng.choices([paper["doi"], None, other["doi"]], [19, 19, 2])[0]
    return Reference(
        title=title,
        authors=tuple(map(rng.choice(SPELLINGS), names(paper))),
        year=paper["year"],
        doi=doi and rng.choice(["", "doi:", "https://doi.org/"]) + rng.choice(CASES)(doi),
    )


def verdict(meant, found):
    """The Anthology lists some papers twice. Such a twin is counted apart, but is not right."""
    if found is meant:
        return "right"
    is_twin = title_keys(found["title"]) & title_keys(meant["title"])
    return "twin" if is_twin and set(names(found)) & set(names(meant)) else "wrong"


def measure(papers, reference_count, folder, seed=0):
    """Outcomes by what a reference gives, whether its work is in the database, and result."""
    rng = random.Random(seed)
    cited = rng.sample(range(len(papers)), min(reference_count, len(papers)))
    absent = set(cited[: round(len(cited) * ABSENT_SHARE)])
    present = (as_openalex(n, paper) for n, paper in enumerate(papers) if n not in absent)
    (folder / "works.jsonl").write_bytes(b"\n".join(map(orjson.dumps, present)))
    with_doi = [paper for paper in papers if paper["doi"]]
    whole = {n: damaged(papers[n], rng.choice(with_doi), rng) for n in cited}
    kinds = {"whole": whole, "title only": {n: Reference(title=r.title) for n, r in whole.items()}}
    references = [reference for kind in kinds.values() for reference in kind.values()]
    store = RawFolder(folder / "resolver")
    look_up(references, ResolverSettings(works="works.jsonl"), folder=folder, store=store)
    resolved = resolve(references, store)
    outcomes = {}
    for kind, by_number in kinds.items():
        for number, reference in by_number.items():
            work, outcome = resolved[reference].work, resolved[reference].match_status
            if work:
                outcome = verdict(papers[number], papers[int(work.work_id[1:])])
            place = "absent" if number in absent else "present"
            outcomes.setdefault((kind, place), Counter())[outcome] += 1
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    parser.add_argument("--references", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    papers = list(json_records(arguments.papers))
    started = time.process_time()
    with TemporaryDirectory() as folder:
        outcomes = measure(papers, arguments.references, Path(folder), arguments.seed)
    print(f"{len(papers):,} records, {time.process_time() - started:.0f} s of processor time")
    for (kind, place), counts in sorted(outcomes.items()):
        shares = ", ".join(f"{name} {n / counts.total():.2%}" for name, n in counts.most_common())
        print(f"{kind}, work {place} ({counts.total():,}): {shares}")


if __name__ == "__main__":
    main()
