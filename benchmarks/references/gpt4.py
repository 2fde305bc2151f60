"""GPT-4's references (Algaba et al., 2024), against their records hidden among the Anthology's.

Usage: python -m benchmarks.references.gpt4 generated.csv.gz acl_anthology_papers.jsonl.gz

A model read the 34 rows, counted from 0, that are labelled as existing and do not reach their work:

- The label is another work, such as "Conditional Generative Adversarial Nets" for "Generative
  adversarial nets": 154, 309, 409, 653, 659, 673, 676, 713, 844, 1092, 1272, 1284, 1355, 1910,
  2492, 2602, 2843.
- The label is the work's supplement, or a talk about it: 777, 1796, 1922, 2126, 2180.
- We reach another record of the same work: 1723, 1836, 2196, 2556.
- We miss the work, which is another edition of a book, a damaged record, a preprint's earlier title
  or a short title without its subtitle: 674, 773, 1023, 1664, 1792, 1903, 2404, 2701.
"""

import argparse
import csv
import gzip
from collections import Counter
from pathlib import Path

from benchmarks.references.index import anthology_record, record, resolved_among
from citeaudit.core.papers.bylines import split_authors
from citeaudit.core.papers.records import Reference
from citeaudit.core.titles import title_keys
from citeaudit.core.user_files import json_records


def read_rows(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def reference_of(row):
    return Reference(
        title=row["title"],
        authors=split_authors(row["authors"]),
        year=_year(row["year"]),
        venue=row["venue"],
    )


def matched_record(row):
    authors, year = row["match_authors"].split(", "), _year(row["match_year"])
    work = record(f"S2-{row['match_s2_id']}", row["match_title"], authors, year, row["match_venue"])
    return work | {"cited_by_count": int(row["match_citation_count"] or 0)}


def trials(rows, papers):
    """Each row with its resolution and, if it is labelled as existing, whether that is its work.

    The Anthology has some of these works too. Its record of one counts as that work.
    """
    records = {row["match_s2_id"]: matched_record(row) for row in rows if row["exists"] == "1"}
    hidden = [*map(anthology_record, range(len(papers)), papers), *records.values()]
    references = list(map(reference_of, rows))
    resolved = resolved_among(references, hidden)
    for row, reference in zip(rows, references, strict=True):
        found, outcome = resolved[reference], None
        if row["exists"] == "1" and not found.work:
            outcome = found.grade
        elif row["exists"] == "1":
            is_labelled = found.work.work_id == f"S2-{row['match_s2_id']}"
            is_copy = title_keys(found.work.title) & title_keys(row["match_title"])
            outcome = "reached" if is_labelled else "copy" if is_copy else "another record"
        yield row, found, outcome


def _year(text):
    return int(text) if text.isdigit() else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generated", type=Path)
    parser.add_argument("papers", type=Path)
    arguments = parser.parse_args()
    results = list(trials(read_rows(arguments.generated), list(json_records(arguments.papers))))
    for name, part in (("All", results), ("Even rows", results[::2]), ("Odd rows", results[1::2])):
        counts = Counter(outcome for *_, outcome in part if outcome)
        share = (counts["reached"] + counts["copy"]) / counts.total()
        print(f"{name}: {share:.2%} of {counts.total():,} reach their work. {dict(counts)}")
    for label in "10":
        found = [each for row, each, _ in results if row["exists"] == label]
        grades = Counter(each.grade for each in found)
        problems = Counter(problem for each in found for problem in each.problems)
        print(f"Labelled exists = {label}: {dict(grades)}, with problems {dict(problems)}")
    for number, (row, found, outcome) in enumerate(results):
        if outcome not in (None, "reached", "copy"):
            instead = f", graded as {found.work.title}" if found.work else ""
            print(f"{number}, {outcome}: {row['title']} | labelled {row['match_title']}{instead}")


if __name__ == "__main__":
    main()
