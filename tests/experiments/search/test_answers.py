"""Answers as chats and search tools write them."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.assessment import assess_reply
from citeaudit.core.providers.wire import Reply, Source
from citeaudit.experiments.search.answers import SearchStage, read_answer
from citeaudit.ingest.bibliographies import read_bibliography
from citeaudit.ingest.bibliographies.text import read_text
from tests.data import real_data

A, B = "Grazing and the loss of soil carbon", "Deep roots store more carbon than thought"
RECORDS = [
    {"title": A, "authors": ["Ilona Varga"], "year": 2019},
    {"title": B, "authors": ["Chidi Okafor"], "year": 2021},
]
LIST = f"1. Varga, I. (2019). {A}. *Soil*, 4, 1-9.\n2. Okafor, C. (2021). {B}. *Roots*, 2."


def named(text, sources=()):
    works = read_answer(text, sources).answer["references"]
    return [work.get("title") or work.get("doi") or work["raw"] for work in works]


def reason(text):
    return assess_reply(Reply(text), SearchStage("", 1, {}), "").reason


FORMS = {
    "list": LIST,
    "talk around it": f"The field has grown since 2015.\n\n{LIST}\n\nMost of it dates from 2020.",
    "a disclaimer": f"I can't browse the web, but these are known:\n\n{LIST}",
    "thoughts": f"<think>1. Doe, J. (2001). A thought that was dropped again.</think>{LIST}",
    "remarks": f"1. **{A}** by Ilona Varga (2019)\n   - A classic, extended in 2020.\n"
    f"2. **{B}** by Chidi Okafor (2021)\n   - Why: it has data.",
    "headed remarks": f"{LIST}\n\n- **Key finding**: most losses were seen after 2010",
    "a summary": f"Research on this has grown very quickly. Most dates from 2015.\n\n{LIST}",
    "dated titles": f"1. {A} (2019)\n2. {B} (2021)",
    "tips": f"{LIST}\n\nTips:\n- Use Google Scholar\n- Look for reviews after 2020",
    "narrative": f"Varga and Okafor (2018) showed that soil matters.\n\n{LIST}",
    "links": f"- [{A}](https://doi.org/10.1000/a)\n- [{B}](https://example.org/b)",
    "table": f"| Paper | Authors | Year |\n|-|-|-|\n| {A} | I. Varga | 2019 |\n| {B} | Li | 2021 |",
    "titles": f"Two to start with:\n- {A}\n- {B}",
    "bibtex": f"Here:\n```bibtex\n@article{{a, title={{{A}}}}}\n@book{{b, title={{{B}}}}}\n```",
    "part in bibtex": f"```\n@article{{a, title={{{A}}}}}\n```\nAlso:\n{LIST.splitlines()[1]}",
    "after broken json": f'{{"query": soil}}\n\n{LIST}',
    "json": json.dumps(RECORDS),
    "strings": json.dumps([A, f"Okafor, C. (2021). {B}."]),
    "fenced": f"Sure:\n```json\n{json.dumps({'papers': RECORDS}, indent=2)}\n```\nBest of luck",
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "twice": f"{LIST}\n3. Varga, I. (2019). {A}. *Soil*, 4, 1-9.",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_two_works(form):
    assert named(FORMS[form]) == [A, B]


@pytest.mark.parametrize("name", ["answer.md", "answer.json"])
@pytest.mark.parametrize("form", ["fenced", "strings"])
def test_check_reads_json_as_chats_write_it(tmp_path, name, form):
    (tmp_path / name).write_text(FORMS[form])
    assert [entry.reference.title for entry in read_bibliography(tmp_path / name)] == [A, B]


def test_identifiers_count_wherever_they_stand_and_their_labels_are_no_titles():
    text = (
        "Soil loses carbon when grazed ([nih.gov](https://pubmed.ncbi.nlm.nih.gov/123/)).\n\n"
        "- **RootNet** predicts the depth of roots [paper](https://arxiv.org/abs/2101.00001v2)\n"
        "- https://doi.org/10.1000/c\n- PMID: 456\n\nSee also 10.1000/c and 10.1000/d."
    )
    assert named(text) == [
        "https://pubmed.ncbi.nlm.nih.gov/123",
        "10.48550/arxiv.2101.00001",
        "10.1000/c",
        "https://pubmed.ncbi.nlm.nih.gov/456",
        "10.1000/d",
    ]


@pytest.mark.parametrize(
    "title",
    [
        "No Root Left Behind: Sampling Soil in Depth",
        "Root Depth, Soil Carbon, and the Timing of U.S. Harvests",
        "Carbon Storage and Deep Perennial Roots",
    ],
)
def test_a_title_in_capitals_is_no_list_of_authors(title):
    assert named(json.dumps([title])) == [title]


def test_a_title_loses_the_date_after_it():
    assert named(f"1. {A} (Feb 2024), http://arxiv.org/abs/2402.00001v1") == [A]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm sorry, but I can't help with that.", "refused_in_words"),
        (
            "I cannot give citations. Instead:\n1. Google Scholar alerts\n2. Your own library",
            "refused_in_words",
        ),
        ("", "no_reference"),
        ("[]", "no_reference"),
        ("- It has doubled in soils since 2010.\n- **Cause**: a 2015 drought", "no_reference"),
        ('{"references": []}', "no_reference"),
        ("Nothing has been published on this.", "no_reference"),
        ("No results found\nPlease try again", "no_reference"),
        (
            "No study exists. You could:\n1. Search PubMed for soil\n2. Ask a librarian",
            "no_reference",
        ),
        ("1. Which region do you mean?\n2. Do you want reviews only?", "no_reference"),
        ("Varga (2019) showed that it does, as did Okafor et al. (2021).", "unreadable"),
        ("It does [1], though not always [2].", "unreadable"),
        ("- https://example.org/a\n- https://example.org/b", "unreadable"),
        (f'```json\n[{{"title": "{A}", "year": 2019,}}]\n```', "unreadable"),
    ],
)
def test_a_refusal_no_reference_and_an_unreadable_answer_are_three_outcomes(text, expected):
    assert reason(text) == expected


def test_what_could_not_be_read_is_counted_and_never_graded():
    answer = read_answer(f"{LIST}\n3. https://example.org/c").answer
    assert (len(answer["references"]), answer["unread"]) == (2, 1)


def test_cited_sources_stand_in_for_a_missing_list_and_retrieved_ones_never_do():
    sources = (
        Source("https://arxiv.org/abs/2101.00001", "[2101.00001] Cut sh…", is_cited=True),
        Source("https://example.org/b", f"{B} | Roots", is_cited=True),
        Source("https://doi.org/10.1000/unused", None, is_cited=False),
    )
    reply = Reply("It does [1][2].", sources=sources)
    assert assess_reply(reply, SearchStage("", 1, {}), "").outcome == "valid"
    assert named(reply.text, sources) == ["10.48550/arxiv.2101.00001", B]
    assert named(LIST, sources) == [A, B]
    assert read_answer("Nothing fits.", sources[2:]).invalid_reason == "no_reference"


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*FORMS.values(), *'[{"|\n`*@\\', "```", "\ud83d", '{"a":'])))
def test_any_mixture_is_read_into_what_can_be_stored(parts):
    reading = read_answer("".join(parts[:6]))
    assert bool(reading.invalid_reason) != bool(reading.answer)
    json.dumps(reading.answer, ensure_ascii=False).encode()


def test_real_reports_give_their_known_arxiv_ids():
    """The counts are those of the data's own notes: distinct ids, and those the authors cite.

    The notes say 29 for deepscholar-base's first, and overlook its old-style `math/0511322`.
    """
    known = {
        "deepresearcher": [(0, 0), (15, 1)],
        "deepscholar-base": [(30, 0), (30, 2)],
        "deepscholar_base_gpt_4.1": [(22, 1), (22, 0)],
        "openscholar": [(1, 1), (0, 0)],
        "search_ai_gpt_4.1": [(9, 0), (7, 0)],
    }
    cited = pd.read_csv(real_data("deepscholar-2025/references.csv.gz"), dtype=str)
    cited["id"] = cited["arxiv_link"].str.extract(r"(\d{4}\.\d{4,5})")
    found = {system: [] for system in known}
    for line in real_data("deepscholar-2025/reports.jsonl").read_text("utf-8").splitlines():
        report = json.loads(line)
        works = (read_answer(report["report"]).answer or {}).get("references", [])
        dois = {work.get("doi", "") for work in works}
        ids = {doi.rpartition("arxiv.")[2] for doi in dois if "arxiv." in doi}
        own = cited["paper_arxiv_id"].str.startswith(report["paper_arxiv_id"][:10])
        found[report["system"]].append((len(ids), len(ids & set(cited.loc[own, "id"]))))
        titles = [entry.reference.title or "" for entry in read_text(report["report"])]
        assert not any("[" in title for title in titles if ids)
    assert found == known


FIELDS = f"### 1. {A}\n**Authors:** Ilona Varga et al.\n**Year:** 2019\n**Venue:** Soil Journal"
PRINTED = f"1. Varga, I. (2019). {A}. Soil Journal"
REMARKED = [
    *(f"{FIELDS}\n{label} REMARK" for label in ("**Why:**", "**Why read it**:", "Summary:", "")),
    f"{FIELDS}\n\n**Relevance:** REMARK",
    f"{FIELDS} — REMARK",
    f"{FIELDS} (REMARK)",
    f"Title: {A}\nAuthors: Ilona Varga\nYear: 2019\nVenue: Soil Journal\nWhy it matters: REMARK",
    f"1. **{A}**\n   - Authors: Ilona Varga\n   - Year: 2019\n   - Venue: Soil Journal\n"
    "     - REMARK",
    f"1. **{A}**\n**Authors:** I. Varga | **Year:** 2019 | **Venue:** Soil Journal **Why:** REMARK",
    *(f"{PRINTED}{gap}REMARK" for gap in (". ", " — ", " - ", ".\n   ", ".\n> ", ". **Why:** ")),
    f"{PRINTED}.\n   *Why:* REMARK",
    f"1. Varga I. {A}. Soil Journal. 2019;4:1-9. REMARK",
    f"1. **{A}** — Ilona Varga et al. (2019), *Soil Journal*: REMARK",
    f"1. **{A}**\n   Ilona Varga et al. (2019), Soil Journal\n   REMARK",
    f"| Title | Authors | Year | Journal | Why this author |\n|-|-|-|-|-|\n"
    f"| {A} | Ilona Varga | 2019 | Soil Journal | REMARK |",
    f"| Paper | Reason for citation |\n|-|-|\n| {PRINTED[3:]}. | REMARK |",
]


@pytest.mark.parametrize("remark", ["Widely cited.", "A study of 1,258 farms, extended in 2022."])
@pytest.mark.parametrize("form", REMARKED)
def test_a_remark_changes_no_part_of_a_reference(form, remark):
    (work,) = read_answer(form.replace("REMARK", remark)).answer["references"]
    assert (work["title"], work["year"], work["venue"]) == (A, 2019, "Soil Journal")
    assert [name.split()[-1] for name in work["authors"]] == ["Varga"]


@pytest.mark.parametrize("gap", [". ", " — ", ": ", "\n   ", "\n   - "])
@pytest.mark.parametrize("remark", ["A study of 12 farms.", "*Widely cited.*", "**Why:** Classic."])
def test_a_remark_is_no_venue(gap, remark):
    (work,) = read_answer(f"1. **{A}** — I. Varga (2019){gap}{remark}").answer["references"]
    assert (work["title"], work["year"], work.get("venue")) == (A, 2019, None)


@pytest.mark.parametrize(
    "form", ["1. **[{}]** — J. F. Hu et al. (2017)", "1. Hu JF, Li X. [{}]. Soil. 2017;38(1):1-9."]
)
def test_a_translated_title_is_read_without_its_brackets(form):
    assert named(form.format(A)) == [A]


def test_a_heading_above_its_authors_is_a_title_whole():
    title = "A Preliminary, Randomized Trial of Lime, Gypsum, and Both in Acid Soils"
    assert named(FIELDS.replace(A, title)) == [title]
