import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.errors import BadInputError
from citeaudit.core.papers.masking import masked_context
from citeaudit.core.papers.records import Paper
from citeaudit.core.study.papers import PaperSettings
from citeaudit.ingest.papers.read import read_papers
from tests.ingest.papers.samples import EACH_FORMAT, jats, latex, only_paper, read, tei, xref

LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
DOUBLING = "".join(rf"\def\m{'a' * (n + 1)}{{{(chr(92) + 'm' + 'a' * n) * 9}}}" for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("b.xml", "", "unreadable"),
        ("b.xml", jats()[:300], "unreadable"),
        ("b.xml", jats("<b>" * 5000 + "</b>" * 5000), "unreadable"),
        ("b.xml", jats("&e9;", f'<!DOCTYPE article [<!ENTITY e0 "ha">{LAUGHS}]>'), "unreadable"),
        ("b.xml", jats("word " * 30_000), "too_large"),
        ("b.xml", jats("Nothing is cited."), "no_slots"),
        ("b.json", "[" * 100_000, "unreadable"),
        ("b.json", '{"body_text": [3]}', "unreadable"),
        ("b.tex", latex(r"\a", r"\def\a{x\a}"), "unreadable"),
        ("b.tex", latex(r"\input{b}"), "unreadable"),
        ("b.tex", latex("{" * 5000), "unreadable"),
        ("b.tex", latex("\\m" + "a" * 12, DOUBLING + rf"\def\m{{{'x' * 999}}}"), "too_large"),
        ("b.pdf", "%PDF-1.7", "needs_grobid"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_paper_is_skipped_and_the_others_go_on(tmp_path, name, content, reason):
    papers, skipped = read(tmp_path, {name: content, "c.xml": tei()})
    assert [paper.source for paper in papers] == ["c.xml"]
    assert [(each.source, each.reason) for each in skipped] == [(name, reason)]
    assert skipped[0].detail


def test_files_that_are_not_papers_are_ignored(tmp_path):
    others = {
        "notes.md": "# Notes",
        "data.json": "[1, 2]",
        "feed.xml": "<rss/>",
        "._a.xml": "\0",
        "source/part.tex": "% \\begin{document}\nA section.",
        "source/figures/plot.pdf": "%PDF-1.7",
    }
    assert only_paper(tmp_path, {"a.xml": jats(), **others}).source == "a.xml"


def test_xml_reads_nothing_outside_itself(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    (tmp_path / "own.dtd").write_text('<!ENTITY inner "SECRET">')
    doctype = (
        f'<!DOCTYPE article SYSTEM "{(tmp_path / "own.dtd").as_uri()}" '
        f'[<!ENTITY outer SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    )
    paper = only_paper(tmp_path, {"a.xml": jats(f"An &alpha;&outer;&inner; [{xref(1)}].", doctype)})
    assert paper.slots[0].sentence == "An α [CITATION]."


def test_latex_reads_nothing_outside_its_folder(tmp_path):
    secret = tmp_path / "secret.tex"
    secret.write_text("SECRET")
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "linked.tex").symlink_to(secret)
    text = rf"\input{{part}}\input{{../secret}}\input{{{secret}}}\input{{linked}} \cite{{k1}}."
    paper = only_paper(tmp_path, {"a.tex": latex(text), "part.tex": "Moss grows"})
    assert paper.slots[0].paragraph == "Moss grows [CITATION]."
    assert paper.skipped == {"missing_file": 3}


def test_a_missing_folder_is_bad_input(tmp_path):
    with pytest.raises(BadInputError, match="'papers' must be a folder"):
        read_papers(tmp_path, PaperSettings(papers="absent"))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    name=st.sampled_from(sorted(EACH_FORMAT)),
    place=st.integers(0, 420),
    cut=st.integers(0, 12),
    noise=st.text("{}[]()<>\\$%&\"'\n 1-\ue000\ue001\U000f0000é", max_size=6),
)
def test_a_damaged_paper_is_skipped_or_can_be_stored(tmp_path_factory, name, place, cut, noise):
    whole = EACH_FORMAT[name]
    place %= len(whole)
    damaged = whole[:place] + noise + whole[place + cut :]
    papers, skipped = read(tmp_path_factory.mktemp("study"), {name: damaged})
    assert len(papers) + len(skipped) <= 1
    for paper in papers:
        assert Paper.model_validate_json(paper.model_dump_json()) == paper
        for slot in paper.slots:
            assert slot.paragraph[slot.start :].startswith(slot.sentence)
            assert slot.sentence not in masked_context(paper, slot, "abstract").before


def test_citations_that_broken_latex_swallows_are_counted(tmp_path):
    paper = only_paper(tmp_path, {"a.tex": latex(r"Moss grows \cite{k1}. \[ x Also \cite{k2,k3}.")})
    assert paper.skipped == {"marker_in_other_markup": 2}
