"""Invented papers in the ways that real ones are written. The .bbl files are BibTeX's output."""

from pathlib import Path

import pytest

from citeaudit.core.study.papers import PaperSettings
from citeaudit.ingest.papers.read import read_all
from tests.ingest.papers.samples import cited, jats, latex, only_paper, read, xref

INPUTS = Path(__file__).parent / "inputs"
SEDIMENT = ("Seasonal drift of sediment in shallow tidal lagoons", ("Varga", "Okafor"), 2015)
BIRDS = (
    "Counting wading birds from low-cost aerial images",
    ("Lindqvist", "Tanabe", "Duarte"),
    2019,
)
MARSHES = ("Salt marshes and the people who manage them", ("Haddad",), 2008)


def slots_in(folder):
    papers, skipped = read_all(INPUTS, PaperSettings(papers=folder))
    return {paper.source: paper.slots for paper in papers}, skipped


def works(slots):
    return [
        (work.title, tuple(name.split()[-1] for name in work.authors), work.year)
        for slot in slots
        for work in slot.references
    ]


@pytest.mark.parametrize("style", sorted(path.name for path in (INPUTS / "bbl-styles").iterdir()))
def test_bibliography_styles(style):
    expected = {SEDIMENT, BIRDS, MARSHES}
    if style == "apsrev4-2":  # it prints only the titles of books
        expected = {(None, *SEDIMENT[1:]), (None, *BIRDS[1:]), MARSHES}
    assert set(works(slots_in(f"bbl-styles/{style}")[0]["main.tex"])) == expected


def test_citation_commands_give_one_slot_and_leave_no_key():
    papers, skipped = slots_in("biblatex-commands")
    counts = dict.fromkeys(["autocite", "cites", "parencites", "textcites"], 2)
    counts |= {"autocites": 3, "beside-a-known-command": 3}
    assert (len(papers), skipped) == (12, [])
    for name, slots in papers.items():
        [slot] = slots
        assert works(slots) == [SEDIMENT, BIRDS, MARSHES][: counts.get(name[:-4], 1)]
        assert "20" not in slot.paragraph
    assert papers["textcquote.tex"][0].sentence.endswith("“restless in every season” [CITATION].")


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (r"\possessivecite{k1}", [1]),
        (r"\Parencites(see)()[3]{k1}[4]{k2}", [1, 2]),
        (r"\pvolcites{2}[3]{k1}{4}{k2}", [1, 2]),
        (r"\foreigntextcquote{german}{k2}{Moos}", [2]),
        (r"\setcitestyle{round}\defcitealias{k2}{}\citetalias{k1}", [1]),
    ],
)
def test_commands_of_other_packages(tmp_path, text, keys):
    paper = only_paper(tmp_path, {"a.tex": latex(f"Moss grows as in {text}.")})
    assert (cited(paper.slots[0]), paper.skipped) == (keys, {})


def test_an_entry_that_holds_several_works():
    assert {name: works(slots) for name, slots in slots_in("jats-compound")[0].items()} == {
        "link-to-one-part.xml": [BIRDS],
        "one-work-twice.xml": [SEDIMENT],
        "three-in-one-ref.xml": [SEDIMENT, BIRDS, MARSHES],
    }


def test_a_range_takes_in_every_work_of_a_compound_entry(tmp_path):
    more = "<element-citation><article-title>Work 20</article-title></element-citation>"
    paper = jats(f"It grows [{xref(1)}–{xref(3)}].")
    paper = paper.replace('</ref><ref id="r3">', f'{more}</ref><ref id="r3">')
    assert cited(only_paper(tmp_path, {"a.xml": paper}).slots[0]) == [1, 2, 20, 3]


@pytest.mark.parametrize("name", ["a.tex", "refs.bib"])
def test_a_source_that_is_not_utf8_is_refused_by_name(tmp_path, name):
    files = {
        "a.tex": latex(r"The dunes near Sète recede \cite{k1}."),
        "refs.bib": "@book{k1, title={Études côtières}}",
    }
    [slot] = only_paper(tmp_path, files).slots
    assert ("Sète" in slot.sentence, slot.references[0].title) == (True, "Études côtières")
    papers, [skipped] = read(tmp_path, files | {name: files[name].encode("latin-1")})
    assert (papers, skipped.reason) == ([], "unreadable")
    assert skipped.detail.startswith(f"{name} is not UTF-8")
