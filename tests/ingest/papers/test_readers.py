import gzip
import re

import pytest

from citeaudit.core.papers.records import Reference
from tests.ingest.papers.samples import (
    EACH_FORMAT,
    WORKS,
    cited,
    jats,
    latex,
    only_paper,
    read,
    ref,
    s2orc,
    tei,
    xref,
)

FIRST = Reference(title="Work 1", authors=("Ann Abara",), year=2001, venue="Moss")
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank first line": lambda text: f"\n{text}\n".encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("name", EACH_FORMAT)
def test_every_format_gives_the_same_slot(tmp_path, name, save):
    paper = only_paper(tmp_path, {name.upper(): save(EACH_FORMAT[name])})
    [slot] = paper.slots
    assert (paper.title, paper.abstract) == ("On moss", "We study moss.")
    assert (slot.section, slot.sentence) == ("introduction", "Moss grows [CITATION].")
    assert slot.references == (FIRST,)


@pytest.mark.parametrize(
    ("markers", "works"),
    [
        (f"[{xref(3)}–{xref(7)}]", [3, 4, 5, 6, 7]),
        (f"{xref(3, '[3]')}–{xref(5, '[5]')},{xref(9, '[9]')}", [3, 4, 5, 9]),
        (f"[{xref(3, '3–5')}]", [3, 4, 5]),
        (f"({xref(2, '2,4')})", [2, 4]),
        (f"[{xref(2)}, {xref(6)}, {xref(2)}]", [2, 6]),
        (f"[{xref(2)}, p. 14]", [2]),
        ('<xref ref-type="bibr" rid="r1 r8">1,8</xref>', [1, 8]),
        (f"(Berg et al., {xref(2, '2001')}; Costa, {xref(3, '2001')})", [2, 3]),
    ],
)
def test_lists_and_ranges_are_one_placeholder_for_all_their_works(tmp_path, markers, works):
    [slot] = only_paper(tmp_path, {"a.xml": jats(f"Moss grows {markers}.")}).slots
    assert (slot.sentence, cited(slot)) == ("Moss grows [CITATION].", works)


def test_a_range_is_not_guessed_where_the_bibliography_is_numbered_otherwise(tmp_path):
    [slot] = only_paper(tmp_path, {"a.xml": jats(f"It grows [{xref(1)}–{xref(9, '4')}].")}).slots
    assert (cited(slot), slot.unlinked_marker_count) == ([1, 9], 2)


def test_s2orc_ranges_survive_a_bibliography_sorted_as_text(tmp_path):
    order = sorted(WORKS, key=lambda work: str(work[0]))
    paper = s2orc("Moss grows [1-3].", [(12, 13, "B1"), (14, 15, "B3")], order)
    assert cited(only_paper(tmp_path, {"a.json": paper}).slots[0]) == [1, 2, 3]


def test_citing_sentences_merge_unless_told_not_to(tmp_path):
    files = {
        "a.xml": jats(
            f"It is old. Berg et al. [{xref(2)}] grew S. rosetta (Fig. 2A). "
            f"Ann Costa [{xref(3)}] did not.<sup>{xref(4)}</sup> We do."
        )
    }
    [merged] = only_paper(tmp_path, files).slots
    first, second = only_paper(tmp_path, files, merge_sentences=False).slots
    assert (merged.before, merged.after, cited(merged)) == ("It is old.", "We do.", [2, 3, 4])
    assert first.sentence == "[CITATION] grew S. rosetta ([FIGURE])."
    assert first.after == second.sentence == "[CITATION] did not [CITATION]."


def test_floats_and_footnotes_are_counted_and_make_no_slot(tmp_path):
    text = (
        f"Moss grows<fn><p>See {xref(2)}.</p></fn> as <inline-formula>t</inline-formula> "
        f"[{xref(1)}].<fig><caption><p>From [{xref(3)}].</p></caption></fig>"
    )
    paper = only_paper(tmp_path, {"a.xml": jats(text)})
    assert [slot.paragraph for slot in paper.slots] == ["Moss grows as [FORMULA] [CITATION]."]
    assert paper.skipped == {"marker_in_footnote": 1, "marker_in_table_or_figure": 1}


def test_what_extraction_from_pdf_broke_is_mended(tmp_path):
    text = (
        f"Growth is feature-based. Du-bois and {ref(4, 'Roy (2001)')} saw feature- based "
        f"develop- ment ( {ref(1, 'Abara, 2001;')}{ref(None, 'Lost, 1999')}) in</p><figure/><p>"
        f"moss . {ref(None, '7')} Only {ref(None, 'Lost (1999)')} agrees. "
        "Downloaded from https://example.org/x by guest on 3 May 2020"
    )
    paper = only_paper(tmp_path, {"a.xml": tei(text)})
    [slot] = paper.slots
    assert slot.sentence == "[CITATION] saw feature-based development [CITATION] in moss."
    assert slot.paragraph.endswith("moss. Only [CITATION] agrees.")
    assert (cited(slot), slot.unlinked_marker_count) == ([4, 1], 1)
    assert paper.skipped == {"marker_without_entry": 2}


@pytest.mark.parametrize(
    ("preamble", "text", "sentence", "works"),
    [
        ("", r"\citet{k1} and \newcite{K2} agree.", "[CITATION] and [CITATION] agree.", [1, 2]),
        ("", r"It is \citep[see][p.~3]{k1, k2}.", "It is (see [CITATION]).", [1, 2]),
        ("", "It is 5\\% % \\cite{k2}\n\\cite{k1}.", "It is 5% [CITATION].", [1]),
        ("", r"It is\footnote{\cite{k2}} \cite{k1}\nocite{k3}.", "It is [CITATION].", [1]),
        ("", r"It is \iffalse\cite{k2}\else\cite{k1}\fi.", "It is [CITATION].", [1]),
        (
            "",
            r"It is \[x\] in \cref{fig:a} \cite{k1}.",
            "It is [FORMULA] in [FIGURE] [CITATION].",
            [1],
        ),
        (
            r"\newcommand{\needcite}[1]{}",
            r"It is\needcite{k2} \cite{k1}.",
            "It is [CITATION].",
            [1],
        ),
        (r"\let\c\citep\def\m{\textsc{nlp}\xspace}", r"\m is \c{k1}.", "NLP is [CITATION].", [1]),
        (r"\newcommand\by[2][is]{#1 \cite{#2}}", r"It \by{k3}.", "It is [CITATION].", [3]),
    ],
)
def test_latex_commands(tmp_path, preamble, text, sentence, works):
    [slot] = only_paper(tmp_path, {"a.tex": latex(text, preamble)}).slots
    assert (slot.sentence, cited(slot)) == (sentence, works)


@pytest.mark.parametrize(
    "files",
    [
        {
            "refs.bib": '@string{M = "Moss"}\n@book{p, booktitle=m, year=2001}\n@article{broken,\n'
            '@InProceedings{k1, Author="Ann Abara and others", title={{W}ork 1}, note={a},\n'
            "note={b}, crossref={p}}"
        },
        {
            "a.bbl": r"\bibitem[{Abara(2001)}]{k1} Ann Abara. 2001. "
            r"\newblock Work 1. \newblock In {\em Moss}."
        },
        {"a.bbl": r"\bibitem{k1} Ann Abara, ``Work 1,'' \emph{Moss}, pp. 1990--1999, 2001."},
        {
            "a.bbl": r"\entry{k1}{article}{}\name{author}{1}{}{{{hash=1}{family={Abara},"
            r"familyi={A},given={Ann}}}}\field{journaltitle}{Moss}\field{title}{Work 1}"
            r"\field{year}{2001}\endentry"
        },
    ],
    ids=["bib", "natbib", "ieee", "biber"],
)
def test_latex_bibliographies(tmp_path, files):
    [slot] = only_paper(tmp_path, {"a.tex": latex(), "refs.bib": "", **files}).slots
    assert [work.model_copy(update={"raw": None}) for work in slot.references] == [FIRST]


ENTRY = "@article{k1,\n author={Ann Abara},\n title={Work 1},\n journal={Moss},\n year=2001\n}"


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        (" title", " % checked, twice\n title"),
        (" title", " %title={Work 2},\n title"),
        ("Abara},", "Abara}, % checked"),
        ("2001", "2001 % checked"),
        ("{Work 1}", '"Work" # { } # 1'),
        ("{Moss}", 'start # "ss"'),
        ("{Moss}", '{Moss}, note="{"}a = \\"b", url={x?a=1#b%20c}, month=, pages=1--2'),
        ("\n}", ",\n}\nRead again in May."),
    ],
)
def test_bib_entries_as_people_type_them(tmp_path, clean, typed):
    bib = '@string{start = "M" # "o"}\n' + ENTRY.replace(clean, typed)
    paper = only_paper(tmp_path, {"a.tex": latex(), "refs.bib": bib})
    assert (paper.slots[0].references, paper.skipped) == ((FIRST,), {})


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("k1,", "k1"),
        ("Abara},", "Abara}"),
        ("{Ann Abara},", '"Ann Abara"'),
        ("{Moss},", "Moss"),
        ("Abara},", "Abara,"),
        ("Abara},", "Abara}},"),
        ("{Ann Abara}", "{Ann} Abara}"),
        ("title=", "title"),
        ("\n}", ""),
    ],
)
def test_a_broken_bib_entry_is_counted_and_never_half_read(tmp_path, clean, typed):
    bib = ENTRY.replace(clean, typed) + "\n@book{k2, title={Work 2}}"
    files = {"a.tex": latex(r"Moss grows \cite{k1,k2}."), "refs.bib": bib}
    paper = only_paper(tmp_path, files)
    assert cited(paper.slots[0]) == [2]
    assert paper.skipped == {"broken_entry": 1, "marker_without_entry": 1}

    printed = r"\bibitem{k1} Ann Abara. 2001. \newblock Work 1. \newblock Moss."
    paper = only_paper(tmp_path, files | {"a.bbl": printed})
    assert (cited(paper.slots[0]), paper.skipped) == ([1, 2], {})


def test_one_paper_in_four_formats_counts_once(tmp_path):
    papers, skipped = read(tmp_path, EACH_FORMAT)
    assert [paper.format for paper in papers] == ["jats"]
    assert [(each.reason, each.detail) for each in skipped] == [("duplicate", "same as a.nxml")] * 3


def test_a_fuller_reading_beats_a_better_format(tmp_path):
    papers, _ = read(tmp_path, {"a.xml": jats(), "b.tex": latex(r"Moss grows \cite{k1,k2}.")})
    assert [paper.source for paper in papers] == ["b.tex"]


def test_tei_as_openalex_serves_it(tmp_path):
    served = re.sub(r"</?(?:body|head)\b[^>]*>", "", tei())
    served = re.sub(r"</?\w+", lambda tag: tag[0].lower(), served)
    files = {"W1.xml.gz": gzip.compress(f"<html><body>{served}</body></html>".encode())}
    paper = only_paper(tmp_path / "served", files)
    assert paper.slots == only_paper(tmp_path / "plain", {"a.xml": tei()}).slots
