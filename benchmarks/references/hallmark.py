"""HALLMARK's development split (Reizinger and Brendel, 2026), graded offline.

Usage: python -m benchmarks.references.hallmark dev_public.jsonl.gz acl_anthology_papers.jsonl.gz

No database of these papers is at hand, so the valid entries serve as their records, among the
Anthology's. A valid entry would then meet itself. It is therefore also graded as people write it,
with initials, "et al." and the venue's long name.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.references.index import anthology_record, record, resolved_among
from citeaudit.core.papers.records import Reference
from citeaudit.core.user_files import json_records

VENUE_KINDS = (
    "wrong_venue",
    "nonexistent_venue",
    "preprint_as_published",
    "arxiv_version_mismatch",
)
LONG_NAMES = {
    "ICML": "Proceedings of the 39th International Conference on Machine Learning",
    "ICLR": "The Tenth International Conference on Learning Representations",
    "NeurIPS": "Advances in Neural Information Processing Systems 35",
    "CVPR": "IEEE/CVF Conference on Computer Vision and Pattern Recognition",
    "AAAI": "Proceedings of the AAAI Conference on Artificial Intelligence",
    "Mach. Learn.": "Machine Learning",
    "J. Mach. Learn. Res.": "Journal of Machine Learning Research",
    "Trans. Mach. Learn. Res.": "Transactions on Machine Learning Research",
}


def reference_of(entry):
    fields = entry["fields"]
    return Reference(
        title=fields["title"],
        authors=tuple(name for name in fields["author"].split(" and ") if name != "others"),
        year=int(fields["year"]) if fields["year"].isdigit() else None,
        venue=fields.get("booktitle") or fields.get("journal"),
        doi=fields.get("doi"),
    )


def restyled(reference):
    names = [re.sub(r" \d+$", "", name).split() for name in reference.authors[:3]]
    changes = {
        "title": reference.title.lower(),
        "authors": tuple(f"{name[-1]}, {name[0][0]}." for name in names),
        "venue": LONG_NAMES.get(reference.venue, reference.venue),
    }
    return reference.model_copy(update=changes)


def trials(entries, papers):
    """Each entry's kind, reference and resolution, and the valid entries once more, restyled."""
    written = [
        ("valid" if each["label"] == "VALID" else each["hallucination_type"], reference_of(each))
        for each in entries
    ]
    valid = {each.title.lower().rstrip("."): each for kind, each in written if kind == "valid"}
    records = [
        record(f"H{number}", each.title, each.authors, each.year, each.venue, each.doi)
        for number, each in enumerate(valid.values())
    ]
    records += map(anthology_record, range(len(papers)), papers)
    cases = [(number, *each) for number, each in enumerate(written)]
    cases += [(n, "valid, restyled", restyled(each)) for n, kind, each in cases if kind == "valid"]
    resolved = resolved_among([reference for *_, reference in cases], records)
    return [(number, kind, reference, resolved[reference]) for number, kind, reference in cases]


def is_decidable(kind, found):
    """Whether the record has the field that this kind of entry gets wrong."""
    if found.work and kind == "fabricated_doi":
        return bool(found.work.doi) and not found.work.doi.startswith("10.48550/")
    return not (found.work and kind in VENUE_KINDS) or bool(found.work.venue)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", type=Path)
    parser.add_argument("papers", type=Path)
    arguments = parser.parse_args()
    results = trials(list(json_records(arguments.entries)), list(json_records(arguments.papers)))
    grades = defaultdict(Counter)
    for number, kind, _, found in results:
        keys = [kind if is_decidable(kind, found) else f"{kind}, undecidable"]
        if not kind.startswith("valid"):
            keys += ["bad, all"]
            if keys[0] == kind:
                keys += [
                    "bad, decidable",
                    f"bad, decidable, {'odd' if number % 2 else 'even'} rows",
                ]
                keys += ["bad, decidable, with a record"] * bool(found.work)
        for key in keys:
            grades[key][found.grade] += 1
    for kind, counts in sorted(grades.items()):
        flagged = 1 - counts["verified"] / counts.total()
        print(f"{kind} ({counts.total()}): {flagged:.1%} flagged. {dict(counts)}")


if __name__ == "__main__":
    main()
