import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.errors import BadInputError
from citeaudit.core.papers.records import Reference
from citeaudit.ingest.bibliographies import read_bibliography
from tests.ingest.papers.samples import BIB, EACH_FORMAT, latex

SAMPLES = sorted((Path(__file__).parent / "inputs").iterdir())
SEDIMENT = Reference(
    title="Seasonal drift of sediment in shallow tidal lagoons",
    authors=("Ilona Varga", "Chidi Okafor"),
    year=2015,
    venue="Journal of Coastal Examples",
    doi="10.1234/jce.2015_101",
)
BIRDS = Reference(
    title="Counting wading birds: 50% less noise & drift",
    authors=("Zoé Lefèvre", "Sora van der Berg"),
    year=2019,
    venue="Field Methods",
)
SAVED_AS = {
    "plain": lambda name, text: (name, text.encode()),
    "windows": lambda name, text: (name.upper(), text.replace("\n", "\r\n").encode("utf-8-sig")),
    "gzipped": lambda name, text: (f"{name}.gz", gzip.compress(text.encode())),
    "renamed": lambda name, text: ("pasted.txt", text.encode()),
}


def read(folder, content, name="refs.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_bibliography(folder / name)


def fields(entries):
    return [entry.reference.model_copy(update={"raw": None}) for entry in entries]


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_format_gives_the_same_references(tmp_path, sample, save):
    name, content = save(sample.name, sample.read_text("utf-8"))
    entries = read(tmp_path, content, name)
    assert fields(entries) == [SEDIMENT, BIRDS]
    assert [entry.problem for entry in entries] == [None, None]


@pytest.mark.parametrize("name", ["refs.ris", "refs.csv", "refs.bib"])
def test_a_file_that_went_through_a_chat(tmp_path, name):
    text = (SAMPLES[0].parent / name).read_text("utf-8").replace(" - ", " – ")
    assert fields(read(tmp_path, f"```\n{text}```\n", name)) == [SEDIMENT, BIRDS]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_another_encoding_is_named(tmp_path, sample, encoding):
    with pytest.raises(BadInputError, match="not UTF-8"):
        read(tmp_path, sample.read_text("utf-8").encode(encoding), sample.name)


@pytest.mark.parametrize("name", ["a.nxml", "a.tei.xml", "a.json"])
def test_a_paper_gives_its_whole_reference_list(tmp_path, name):
    entries = read(tmp_path, EACH_FORMAT[name], name)
    assert [entry.reference.title for entry in entries] == [f"Work {n}" for n in range(1, 12)]


def test_a_latex_paper_gives_what_it_cites_anywhere_and_names_what_is_missing(tmp_path):
    (tmp_path / "refs.bib").write_text(BIB)
    text = r"It is \cite{k2}\footnote{\textcites{k1}{lost}}.\nocite{k5} % \cite{k3}"
    entries = read(tmp_path, latex(text), "a.tex")
    found = [(entry.key, entry.reference.title) for entry in entries]
    assert found == [("k2", "Work 2"), ("k1", "Work 1"), ("lost", None), ("k5", "Work 5")]
    assert "no .bib or .bbl" in entries[2].problem


def test_no_bibtex_entry_is_dropped(tmp_path):
    bib = (
        "@comment{x}\n@book{a, title={One}} @book{a, title={Two}}\n"
        "@book{b, title={Three} year=2001}\n@book c, title={Four}}\n@misc{d,}\n@book{e, title={Six}"
    )
    found = [(e.key, e.reference.title, bool(e.problem)) for e in read(tmp_path, bib, "a.bib")]
    unread = [(key, None, True) for key in "bcde"]
    assert found == [("a", "One", False), ("a (2)", "Two", False), *unread]


def test_a_list_of_dois(tmp_path):
    text = (
        "10.1234/A\nhttps://doi.org/10.1234/b%282%29\ndoi: 10.1234/c.\n10.1234/d,10.1234/e\n"
        "arXiv:2010.11929v2\nhttps://example.org/paper\n10.12/short\n"
    )
    entries = read(tmp_path, text)
    dois = [f"10.1234/{end}" for end in ("a", "b(2)", "c", "d", "e")]
    assert [e.reference.doi for e in entries] == [*dois, "10.48550/arxiv.2010.11929", None, None]
    assert [e.key for e in entries if e.problem] == ["line 6", "line 7"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "My reading\n\nDOI;Notes\n10.1234/a;good\nnone;bad\n"),
        ("a.csv", "10.1234/a\n10.12/b\n"),
        ("a.json", json.dumps({"items": [{"DOI": "10.1234/a"}, {"id": "x", "type": "book"}]})),
        ("a.nbib", "PMID- 1\nLID - 10.1234/a [doi]\n\nPMID- 2\nFAU - Varga, Ilona\n"),
    ],
)
def test_a_record_with_neither_title_nor_doi_is_reported(tmp_path, name, content):
    found = [(e.reference.doi, bool(e.problem)) for e in read(tmp_path, content, name)]
    assert found == [("10.1234/a", False), (None, True)]


@pytest.mark.parametrize(
    "text",
    [
        "[1] I. Varga, “{a},” Moss, 2015.\n[2] N. Haddad, “{b},” Moss, 2008.",
        "Varga, I. (2015). {a}. Moss.\nHaddad, N. (2008). {b}. Moss.",
        "Varga I. {a}. Moss. 2015;1:2.\n\nHaddad N. {b}. Moss. 2008;1:2.",
        "- **Lagoons**\n  - Varga, I. (2015). {a}.\n  - Haddad, N. (2008). {b}.",
        '1. **"{a}"** by Ilona Varga (2015)\n\n   It is good.\n2. *{b}* (Haddad et al., 2008)',
        "**1. {a}**\nIlona Varga, 2015\n\n**2. {b}**\nNoor Haddad, 2008",
        "### 1. {a} (2015)\n- Authors: I. Varga\n\n### 2. {b} (2008)\n- Authors: N. Haddad",
        "Title: {a}\nAuthor: Varga, I.\nYear: 2015\nTitle: {b}\nAuthor: Haddad, N.\nYear: 2008",
        "| Paper title | Authors | Year |\n|--|--|--|\n|{a}|Varga|2015|\n|*{b}*|Haddad|2008|",
        "Banks move [1], as was seen in 2001.\n\n## References\n"
        "[^1]: Varga, I. (2015). [{a}](https://example.org/a).\n[^2]: Haddad, N. (2008). _{b}_.",
    ],
)
def test_lists_as_chats_and_people_lay_them_out(tmp_path, text):
    titles = {"a": SEDIMENT.title, "b": "Salt marshes and the people who manage them"}
    entries = [entry for entry in read(tmp_path, text.format(**titles)) if not entry.problem]
    found = [(w.title, w.authors[0].split()[-1], w.year) for w in fields(entries)]
    assert found == [(titles["a"], "Varga", 2015), (titles["b"], "Haddad", 2008)]


def test_what_may_be_a_reference_is_reported_and_not_graded(tmp_path):
    text = (
        "You could start with the survey that Varga wrote in 2015.\n\n"
        "1. Haddad, N. (2008). Salt marshes. Example Press.\n2. Ask a librarian\n"
    )
    found = [(entry.key, bool(entry.problem)) for entry in read(tmp_path, text)]
    assert found == [("line 1", True), ("1", False), ("2", True)]


@pytest.mark.parametrize("layout", ["{}\n{}\n", "- {}\n- {}\n"])
def test_a_list_of_bare_titles(tmp_path, layout):
    entries = read(tmp_path, layout.format("Dune hydrology", "Salt Marshes And Their Keepers"))
    assert [w.title for w in fields(entries)] == [
        "Dune hydrology",
        "Salt Marshes And Their Keepers",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bib", "", "holds no references"),
        ("a.docx", "PK", "Paste its references"),
        ("a.xml", "<xml><records/></xml>", "neither JATS nor TEI"),
        ("a.csv", "name,year\nx,2001\n", "title or doi"),
        ("a.json", '[{"title": "x"', "cut short"),
    ],
)
def test_an_unusable_file_gets_a_message(tmp_path, name, content, message):
    with pytest.raises(BadInputError, match=message):
        read(tmp_path, content, name)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(SAMPLES), st.integers(0, 400), st.integers(0, 30), st.text('{}[]()"*\\,\n@|')
)
def test_a_damaged_file_gives_entries_or_a_message(tmp_path_factory, sample, place, cut, noise):
    text = sample.read_text("utf-8")
    try:
        entries = read(
            tmp_path_factory.getbasetemp(), text[:place] + noise + text[place + cut :], sample.name
        )
    except BadInputError as error:
        entries = [error]
    assert len({getattr(entry, "key", "") for entry in entries}) == len(entries) > 0


def test_the_slow_readers_are_not_imported_until_needed():
    code = "import sys, citeaudit.ingest.bibliographies; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lxml", "pylatexenc", "bibtexparser", "httpx", "nupunkt"} & set(loaded)


@pytest.mark.parametrize(
    ("ending", "venue"),
    [
        (" — introduces ELMo.", None),
        (": Introduces ELMo, a contextual embedding.", None),
        (". A strong seq2seq model.", None),
        (". Computational Linguistics.", "Computational Linguistics"),
        (". Neural computation, 9(8).", "Neural computation"),
        (". *Neural computation*. A classic paper.", "Neural computation"),
        (", NAACL — introduces ELMo.", "NAACL"),
    ],
)
def test_a_remark_on_the_same_line_is_no_venue(tmp_path, ending, venue):
    path = tmp_path / "chat.md"
    path.write_text(f"1. **Deep Word Representations** (Peters et al., 2018){ending}", "utf-8")
    (entry,) = read_bibliography(path)
    assert (entry.reference.venue or None) == venue
