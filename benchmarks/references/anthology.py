"""How often the resolver finds a damaged reference, and how often it finds the wrong work.

Usage: python -m benchmarks.references.anthology acl_anthology_papers.jsonl.gz [--seed N]
"""

import argparse
import random
import re
import string
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.references.index import anthology_record, names, resolved_among
from citeaudit.core.papers.records import Reference
from citeaudit.core.titles import title_keys
from citeaudit.core.user_files import json_records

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


def with_typo(title, other, rng):
    """One letter is dropped, doubled or replaced."""
    at = rng.choice([at for at, each in enumerate(title) if each.isalpha()] or [0])
    letter = rng.choice(["", title[at] * 2, rng.choice(string.ascii_lowercase)])
    return title[:at] + letter + title[at + 1 :]


def with_changed_word(title, other, rng):
    """One word gives way to a word of another title."""
    words = title.split()
    words[rng.randrange(len(words))] = rng.choice(other.split())
    return " ".join(words)


WORDINGS = {
    "whole title": lambda title, other, rng: title,
    "typo": with_typo,
    "changed word": with_changed_word,
    "lost subtitle": lambda title, other, rng: title.partition(":")[0],
}


def damaged(paper, other, rng):
    """Half the DOIs are lost, and one reference in twenty carries another paper's. No venue."""
    wording = rng.choice([name for name in WORDINGS if ":" in paper["title"] or "sub" not in name])
    title = WORDINGS[wording](paper["title"], other["title"], rng)
    for damages in (CASES, PUNCTUATION, SPELLINGS):
        title = rng.choice(damages)(title)
    doi = rng.choices([paper["doi"], None, other["doi"]], [19, 19, 2])[0]
    return wording, Reference(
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


def trials(papers, reference_count, seed):
    """For each reference: its damage, whether its work is there, the outcome and the resolution."""
    rng = random.Random(seed)
    cited = rng.sample(range(len(papers)), min(reference_count, len(papers)))
    absent = set(cited[: round(len(cited) * ABSENT_SHARE)])
    with_doi = [paper for paper in papers if paper["doi"]]
    written = {number: damaged(papers[number], rng.choice(with_doi), rng) for number in cited}
    present = (anthology_record(n, paper) for n, paper in enumerate(papers) if n not in absent)
    resolved = resolved_among([reference for _, reference in written.values()], present)
    for number, (wording, reference) in written.items():
        found = resolved[reference]
        outcome = found.grade
        if found.work:
            outcome = verdict(papers[number], papers[int(found.work.work_id[1:])])
        yield wording, "absent" if number in absent else "present", outcome, found, reference


def measure(papers, reference_count, seed=0):
    """Counts of outcomes, and apart from them of grades, by damage and by presence."""
    outcomes, grades = defaultdict(Counter), defaultdict(Counter)
    for wording, place, outcome, found, _ in trials(papers, reference_count, seed):
        for key in ((place, wording), (place, "all"), ("all", "all")):
            outcomes[key][outcome] += 1
            grades[key][found.grade] += 1
    return outcomes, grades


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    parser.add_argument("--references", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    papers = list(json_records(arguments.papers))
    for table in measure(papers, arguments.references, arguments.seed):
        for (place, wording), counts in sorted(table.items()):
            shares = (f"{name} {n / counts.total():.2%}" for name, n in counts.most_common())
            print(f"work {place}, {wording} ({counts.total():,}): {', '.join(shares)}")
        print()


if __name__ == "__main__":
    main()
