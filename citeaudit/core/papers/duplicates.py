"""Counting a paper once when it comes in several files."""

from collections import Counter
from collections.abc import Iterable

from citeaudit.core.papers.names import fold
from citeaudit.core.papers.records import CITATION, Paper, SkippedPaper
from citeaudit.core.papers.slots import distinct_works

_BEST_FIRST = ("jats", "latex", "tei", "s2orc")  # markup by publishers and authors, then by machine
_NEARLY_ALL = 0.9
_MIN_SHARED_SENTENCES = 3


def deduplicate(readings: Iterable[Paper]) -> tuple[list[Paper], list[SkippedPaper]]:
    """The best reading of each paper, and the others. The order given does not matter."""
    papers, skipped = [], []
    for group in _groups(sorted(readings, key=lambda paper: paper.source)):
        best = _best(group)
        papers.append(best)
        skipped += [
            SkippedPaper(source=other.source, reason="duplicate", detail=f"same as {best.source}")
            for other in group
            if other.source != best.source
        ]
    return sorted(papers, key=lambda paper: paper.source), skipped


def _groups(readings: list[Paper]) -> list[list[Paper]]:
    """Readings are one paper if they share a DOI, title and abstract, or most citing sentences."""
    groups: list[list[Paper]] = []
    by_name: dict[str, int] = {}
    by_sentence: dict[str, int] = {}
    for paper in readings:
        names = [paper.paper_id]
        if paper.title and paper.abstract:
            names.append(fold(paper.title) + fold(paper.abstract)[:60])
        openings = sorted({fold(slot.sentence.replace(CITATION, ""))[:60] for slot in paper.slots})
        shared = Counter(by_sentence[opening] for opening in openings if opening in by_sentence)
        enough = max(len(openings) / 2, _MIN_SHARED_SENTENCES)
        matches = [by_name[name] for name in names if name in by_name]
        matches += [group for group, count in shared.items() if count >= enough]
        if not matches:
            matches.append(len(groups))
            groups.append([])
        groups[matches[0]].append(paper)
        by_name.update(dict.fromkeys(names, matches[0]))
        by_sentence.update(dict.fromkeys(openings, matches[0]))
    return groups


def _best(group: list[Paper]) -> Paper:
    """The most reliable format among the readings that found nearly all the cited works."""
    found = {
        paper.source: len(distinct_works(work for slot in paper.slots for work in slot.references))
        for paper in group
    }
    ranked = sorted(
        group,
        key=lambda paper: (
            found[paper.source] < _NEARLY_ALL * max(found.values()),
            _BEST_FIRST.index(paper.format),
            -found[paper.source],
        ),
    )
    borrowed = {
        name: value
        for paper in reversed(ranked)
        for name in ("title", "authors", "venue", "year", "doi")
        if (value := getattr(paper, name))
    }
    return ranked[0].model_copy(update=borrowed)
