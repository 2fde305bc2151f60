import csv
import re
from collections import Counter
from typing import get_args

import pytest

from citeaudit.core.papers.duplicates import deduplicate
from citeaudit.core.papers.masking import masked_context
from citeaudit.core.papers.records import CITATION, ContextWidth, PaperFormat
from citeaudit.core.papers.uniform import uniform
from citeaudit.core.study.papers import PaperSettings
from citeaudit.ingest.papers.read import read_all
from tests.data import real_data
from tests.ingest.papers.census import census, cited_titles

WRITTEN_MARKER = re.compile(
    r"\bet al\b|\\[a-z]*cite|[\ue000-\uf8ff\U000f0000-\U0010ffff]"
    r"|[A-Z][a-z]+, (?:19|20)\d\d[a-z]?[;)]|[A-Z][a-z]+ \((?:19|20)\d\d[a-z]?\)"
    r"|\[[1-9]\d?(?:[,–-] ?\d\d?)*\]"
)


@pytest.fixture(scope="session")
def readings():
    papers, skipped = read_all(real_data("papers").parent, PaperSettings(papers="papers"))
    assert skipped == []
    return {paper.source: paper for paper in papers}


@pytest.fixture(scope="session")
def counts(readings):
    return {source: census(real_data("papers") / source) for source in readings}


def letters(text):
    return re.sub(r"[\W_]", "", text.replace(CITATION, "")).lower()


def test_each_paper_counts_once(readings):
    with real_data("papers/MANIFEST.csv").open(encoding="utf-8") as file:
        titles = {row["path"]: letters(row["title"]) for row in csv.DictReader(file)}
    papers, duplicates = deduplicate(readings.values())
    assert set(readings) == set(titles)
    assert Counter(titles[paper.source] for paper in papers) == Counter(set(titles.values()))
    assert (len(papers), len(duplicates)) == (49, 5)
    assert deduplicate(reversed(readings.values())) == (papers, duplicates)
    slot_ids = [slot.slot_id for paper in papers for slot in paper.slots]
    assert len(set(slot_ids)) == len(slot_ids)


@pytest.mark.parametrize("paper_format", get_args(PaperFormat))
def test_linked_markers_end_up_in_slots(readings, counts, paper_format):
    papers = [paper for paper in readings.values() if paper.format == paper_format]
    in_source = sum(counts[paper.source].in_prose for paper in papers)
    in_slots = sum(slot.marker_count for paper in papers for slot in paper.slots)
    assert 0.95 * in_source <= in_slots <= in_source


def test_two_formats_give_nearly_the_same_works(readings):
    for duplicate in deduplicate(readings.values())[1]:
        kept = cited_titles(readings[duplicate.detail.removeprefix("same as ")])
        other = cited_titles(readings[duplicate.source])
        assert len(kept & other) >= 0.9 * len(other), duplicate
        # This file's converter lost whole sections before we ever saw it.
        if duplicate.source != "s2orc/PMC7417471.json":
            assert len(kept & other) >= 0.9 * len(kept), duplicate


@pytest.mark.parametrize("width", get_args(ContextWidth))
def test_no_context_leaks(readings, counts, width):
    leaks = []
    for paper in readings.values():
        keys = {key for key in counts[paper.source].keys if re.search(r"[a-zA-Z].*\d", key)}
        for slot in paper.slots:
            seen = masked_context(paper, slot, width)
            text = "\n".join([seen.title, seen.heading, seen.abstract, seen.before, seen.after])
            surnames = {work.authors[0].split()[-1] for work in slot.references if work.authors}
            names = {name for name in surnames if name.istitle() and len(name) > 2}
            found = [
                *WRITTEN_MARKER.findall(text),
                *set(re.findall(r"[\w:-]+", text)) & (keys | names),
            ]
            shown = letters(text)
            for sentence in re.split(r"(?<=\]\.) ", slot.sentence):
                found += [sentence] * (len(letters(sentence)) > 30 and letters(sentence) in shown)
            leaks += [(paper.source, leak) for leak in found]
    assert leaks == []


def test_no_sentence_shows_the_judge_where_it_came_from(readings):
    telltale = re.compile(
        rf"{WRITTEN_MARKER.pattern}|\[(?:FIGURE|TABLE|FORMULA)\]"
        r"|\b(?:Figure|Table|Section) (?:\d|N\b)"
        r"|[“”’–—]| [,;)]| \.(?!\d)|\( |  |[a-z]- (?!and|or|to|vs)[a-z]|[^.?!]$"
    )
    shown = [uniform(s.sentence, s.references) for paper in readings.values() for s in paper.slots]
    assert [found[0] + text for text in shown if (found := telltale.search(text))] == []
    assert all(CITATION in text for text in shown)
