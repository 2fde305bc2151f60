"""How much of the real papers the readers capture, and how fast.

Run from the repository's root: python -m benchmarks.readers
"""

import time
from typing import get_args

from citeaudit.core.papers.duplicates import deduplicate
from citeaudit.core.papers.masking import masked_context
from citeaudit.core.papers.records import ContextWidth, Paper, PaperFormat
from citeaudit.core.study.papers import PaperSettings
from citeaudit.ingest.papers.read import read_all
from tests.data import DATA
from tests.ingest.papers.census import census, cited_titles


def main() -> None:
    readings: dict[str, Paper] = {}
    for name in get_args(PaperFormat):
        folder = DATA / "papers" / name
        started = time.process_time()
        papers, _ = read_all(folder, PaperSettings(papers="."))
        seconds = time.process_time() - started
        counts = [census(folder / paper.source) for paper in papers]
        in_slots = sum(slot.marker_count for paper in papers for slot in paper.slots)
        in_prose = sum(count.in_prose for count in counts)
        with_asides = sum(count.with_asides for count in counts)
        print(
            f"{name}: {len(papers)} files, {seconds / len(papers):.2f} CPU s each; "
            f"{in_slots} markers in slots, of {in_prose} in prose ({in_slots / in_prose:.1%}) "
            f"and {with_asides} with floats and footnotes ({in_slots / with_asides:.1%})"
        )
        readings |= {paper.source: paper for paper in papers}

    papers, duplicates = deduplicate(readings.values())
    for duplicate in duplicates:
        kept = cited_titles(readings[duplicate.detail.removeprefix("same as ")])
        other = cited_titles(readings[duplicate.source])
        print(
            f"{duplicate.source}: {len(other)} works, "
            f"{len(kept)} in the kept reading, {len(kept & other)} in both"
        )

    slots = [(paper, slot) for paper in papers for slot in paper.slots]
    print(
        f"{len(papers)} papers, {len(slots)} slots; "
        f"{sum(slot.sentence_count > 1 for _, slot in slots)} of several sentences, "
        f"{sum(slot.unlinked_marker_count > 0 for _, slot in slots)} with an unlinked marker, "
        f"{sum(slot.section == 'other' for _, slot in slots)} in no standard section"
    )
    for width in get_args(ContextWidth):
        started = time.process_time()
        for paper, slot in slots:
            masked_context(paper, slot, width)
        print(
            f"masking, {width}: {(time.process_time() - started) / len(slots) * 1000:.1f} ms a slot"
        )


if __name__ == "__main__":
    main()
