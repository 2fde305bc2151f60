import json

import pytest

from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.papers.records import Reference
from citeaudit.core.records import now
from citeaudit.core.resolution import Lookup
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.references.lookups import (
    copy_lookups,
    look_up,
    needed_lookups,
    resolve,
    resolve_in_files,
)
from citeaudit.warehouse.raw import RawFolder
from tests.standins.openalex import OpenAlexStandIn, work
from tests.standins.server import OUTAGE, Reply

AWKWARD = "To parse, or NOT to parse? Don't A|B test 10,000 trees: v2.0!"
VERSIONED = "Attention is nearly all that you need"
ODD_DOI = "10.1002/(sici)1097,x|y<3::aid>;2-#"
LEE, RAO = ("A1", "Ann Lee"), ("A2", "Bo Rao")
WORKS = [
    work(1, authors=[LEE, ("A9999999999", "Cy Ng")], cited_by_count=12),
    work(2, title=AWKWARD),
    work(3, title="Book review", authors=[LEE]),
    work(4, title="Book Review", authors=[RAO]),
    work(5, title=VERSIONED, authors=[LEE], publication_year=2019, cited_by_count=3),
    work(6, title=VERSIONED, authors=[LEE], cited_by_count=900),
    work(7, doi=f"https://doi.org/{ODD_DOI}"),
    work(8, title="Trees: a very long subtitle"),
    work(9, authors=[f"A{n}" for n in range(130)]),
    work(10, title="深度学习"),
    work(12, title=VERSIONED, authors=[RAO], publication_year=2005),
    work(13, title=VERSIONED, authors=[RAO], publication_year=2005),
]


def title(number):
    return work(number)["title"]


CASES = {
    Reference(title=title(1).upper(), doi="https://doi.org/10.1234/W1"): ("W1", "doi"),
    Reference(title=title(1), doi="10.1234/w2"): ("W1", "title"),
    Reference(title=title(1), doi="10.1234/none"): ("W1", "title"),
    Reference(title=title(11), doi="10.1234/w1"): "not_found",
    Reference(title=title(1), authors=("Di Oz",), year=2020): ("W1", "title"),
    Reference(title=title(1), authors=("Di Oz",), year=1990): ("W1", "title"),
    Reference(title=AWKWARD): ("W2", "title"),
    Reference(title="Book review"): "ambiguous",
    Reference(title="Book review", authors=("Rao, B.",)): ("W4", "title"),
    Reference(title="Book review", authors=("Di Oz",)): "not_found",
    Reference(title=VERSIONED, year=2019): ("W6", "title"),
    Reference(title=VERSIONED, year=2005): "ambiguous",
    Reference(doi=ODD_DOI): ("W7", "doi"),
    Reference(title="Trees", doi="10.1234/w8"): ("W8", "doi"),
    Reference(title=title(9)): ("W9", "title"),
    Reference(title="深度学习"): ("W10", "title"),
    Reference(raw=f"Lee A, van Rao B (2020) {title(1)}. J Mach Learn 3: 1-9."): ("W1", "title"),
    Reference(raw="Lee A. Nature 3, 1. doi:10.1234/w1."): ("W1", "doi"),
    Reference(): "not_found",
}


@pytest.fixture
def server():
    with OpenAlexStandIn(WORKS) as server:
        yield server


def run(server, folder, references=CASES):
    look_up(
        references, ResolverSettings(base_url=server.url), folder=folder, store=RawFolder(folder)
    )


def outcomes(folder, references=CASES):
    return {
        reference: (found.work.work_id, found.matched_by) if found.work else found.match_status
        for reference, found in resolve(references, RawFolder(folder)).items()
    }


@pytest.mark.parametrize("works", [None, "works.json"])
def test_the_api_and_files_resolve_alike(server, tmp_path, works):
    (tmp_path / "works.json").write_text(json.dumps(WORKS))
    settings = ResolverSettings(works=works, base_url=server.url)
    look_up(CASES, settings, folder=tmp_path, store=RawFolder(tmp_path))
    assert outcomes(tmp_path) == CASES
    found = {r.work.work_id: r.work for r in resolve(CASES, RawFolder(tmp_path)).values() if r.work}
    one, large = found["W1"], found["W9"]
    assert (one.cited_by_count, one.year, one.author_count, one.field) == (12, 2020, 2, "Medicine")
    assert (one.first_author_id, one.last_author_id) == ("A1", None)
    assert (large.author_count, large.last_author_id) == (130, "A129")


def test_each_distinct_reference_is_paid_for_once_as_planned(server, tmp_path):
    references = [
        Reference(title=title(1), doi="10.1234/w1"),
        Reference(title=title(7), doi="10.1234/none"),
        Reference(title=VERSIONED),
        Reference(title=f"The {VERSIONED.lower()}.", year=2020),
    ]
    settings = ResolverSettings(base_url=server.url)
    needed = needed_lookups(references, settings, RawFolder(tmp_path))
    assert (needed.dois, needed.title_searches, needed.title_searches_at_most) == (2, 1, 3)
    assert (needed.credits, needed.credits_at_most) == (11, 31)
    server.credits = 100
    run(server, tmp_path, references)
    run(server, tmp_path, references)
    assert server.credits == 100 - 21
    assert needed_lookups(references, settings, RawFolder(tmp_path)).credits_at_most == 0


@pytest.mark.parametrize("works", [None, "works.json"])
@pytest.mark.parametrize("name", [VERSIONED, "Deep trees"])
@pytest.mark.parametrize("preprint_citations", [60, 9000])
def test_a_work_is_one_record_however_it_is_cited(
    server, tmp_path, works, name, preprint_citations
):
    preprint = {"doi": "https://doi.org/10.48550/arxiv.1", "cited_by_count": preprint_citations}
    server.entities["works"] = records = [
        work(5, title=name, authors=[LEE], publication_year=2019, **preprint),
        work(6, title=name, authors=[LEE], cited_by_count=900),
    ]
    (tmp_path / "works.json").write_text(json.dumps(records))
    settings = ResolverSettings(works=works, base_url=server.url)
    for number, doi in enumerate(["10.48550/arXiv.1", "10.1234/w6", None]):
        reference, store = (
            Reference(title=name, doi=doi, year=2019),
            RawFolder(tmp_path / f"{number}"),
        )
        assert needed_lookups([reference], settings, store).title_searches == (number != 1)
        look_up([reference], settings, folder=tmp_path, store=store)
        assert resolve([reference], store)[reference].work.work_id == "W6"
        assert needed_lookups([reference], settings, store).credits_at_most == 0


def test_a_doi_uses_the_search_that_another_reference_paid_for(server, tmp_path):
    by_doi, by_title = Reference(doi="10.1234/w5"), Reference(title=VERSIONED, year=2019)
    run(server, tmp_path, [by_doi, by_title])
    assert outcomes(tmp_path, [by_doi]) == {by_doi: ("W6", "doi")}


def test_resuming_across_days_of_credit(server, tmp_path):
    server.credits = 45
    with pytest.raises(StoppedEarlyError, match="credits are spent"):
        run(server, tmp_path)
    server.credits = 45
    run(server, tmp_path)
    assert outcomes(tmp_path) == CASES
    assert len(set(map(str, server.answered))) == len(server.answered)


@pytest.mark.parametrize("after", range(8))
def test_an_outage_turns_no_reference_into_not_found(server, tmp_path, after):
    server.interfere = lambda _: OUTAGE if len(server.answered) >= after else None
    with pytest.raises(StoppedEarlyError):
        run(server, tmp_path)
    changed = {got for reference, got in outcomes(tmp_path).items() if got != CASES[reference]}
    assert changed == {"lookup_failed"}
    server.interfere = lambda _: None
    run(server, tmp_path)
    assert outcomes(tmp_path) == CASES


def test_a_refused_query_fails_alone_and_is_retried(server, tmp_path):
    server.interfere = lambda request: Reply(400, {}) if "parse" in str(request.query) else None
    run(server, tmp_path)
    assert outcomes(tmp_path) == CASES | {Reference(title=AWKWARD): "lookup_failed"}
    server.interfere = lambda _: None
    run(server, tmp_path)
    assert outcomes(tmp_path) == CASES


def test_a_search_with_unseen_results_proves_no_absence(server, tmp_path):
    server.entities["works"] = [work(n) for n in range(101)]
    references = [Reference(title="Findings")]
    run(server, tmp_path, references)
    assert outcomes(tmp_path, references) == {references[0]: "ambiguous"}


def test_a_search_that_keeps_timing_out_fails_alone_and_is_not_stored(server, tmp_path):
    partial = Reply(200, {"meta": {"count": 0, "timed_out": True}, "results": []})
    server.interfere = lambda request: partial if "to parse" in str(request.query) else None
    with pytest.raises(StoppedEarlyError):
        run(server, tmp_path)
    assert outcomes(tmp_path) == CASES | {Reference(title=AWKWARD): "lookup_failed"}
    server.interfere = lambda _: None
    run(server, tmp_path)
    assert outcomes(tmp_path) == CASES


def test_a_malformed_record_fails_its_own_lookup(server, tmp_path):
    server.entities["works"] = [work(1), work(2, publication_year="soon")]
    references = [Reference(title=title(2)), Reference(title=title(1))]
    run(server, tmp_path, references)
    assert list(outcomes(tmp_path, references).values()) == ["lookup_failed", ("W1", "title")]


@pytest.mark.parametrize(
    ("works", "copies"),
    [
        ("works.json", {"locations": [{"doi": "https://doi.org/10.48550/arXiv.7"}]}),
        ("works.json", {"locations": [{"landing_page_url": "https://doi.org/10.48550/arxiv.7"}]}),
        (None, {"locations": [{"doi": "https://doi.org/10.48550/arXiv.7"}]}),
        (None, {"unshown_dois": ["10.48550/arxiv.7"]}),
    ],
)
def test_the_doi_of_a_preprint_leads_to_its_publication(server, tmp_path, works, copies):
    server.entities["works"] = records = [work(1, authors=[LEE], **copies)]
    (tmp_path / "works.json").write_text(json.dumps(records))
    references = [
        Reference(doi="10.48550/arXiv.7"),
        Reference(doi="10.48550/arXiv.7v2", title=title(1)),
        Reference(doi="10.48550/arXiv.7", title="What it was first called", authors=("A. Lee",)),
    ]
    settings = ResolverSettings(works=works, base_url=server.url)
    look_up(references, settings, folder=tmp_path, store=RawFolder(tmp_path))
    assert set(outcomes(tmp_path, references).values()) == {("W1", "doi")}


def test_a_retracted_work_is_found_by_its_title(server, tmp_path):
    stamped = f"RETRACTED: {title(1)}"
    server.entities["works"] = [work(1, title=stamped, is_pulled=True, is_retracted=True)]
    reference = Reference(title=title(1))
    run(server, tmp_path, [reference])
    found = resolve([reference], RawFolder(tmp_path))[reference]
    assert (found.grade, list(found.problems)) == ("wrong_details", ["retracted"])
    assert found.work.is_pulled


def test_the_api_finds_a_record_that_lacks_the_subtitle(server, tmp_path):
    references = [
        Reference(title=f"{title(1)}: evidence from Peru", authors=("A. Lee",), year=2020)
    ]
    needed = needed_lookups(references, ResolverSettings(base_url=server.url), RawFolder(tmp_path))
    server.credits = needed.credits_at_most
    run(server, tmp_path, references)
    assert (list(outcomes(tmp_path, references).values()), server.credits) == ([("W1", "title")], 0)


def test_a_store_begun_with_exact_titles_alone_keeps_to_them(tmp_path):
    """Or a rebuild would find its lookups unfinished, and the next audit would seem to drift."""
    (tmp_path / "works.json").write_text(json.dumps(WORKS))
    old, copy, new = (RawFolder(tmp_path / name) for name in ("old", "copy", "new"))
    query = "made up fidnings of study number 1"
    old.append("lookups", Lookup(kind="title", query=query, source="files", looked_up_at=now()))
    garbled, later = Reference(title=query, authors=("A. Lee",)), Reference(title=title(9))
    for store in (old, new):
        look_up(
            [garbled, later], ResolverSettings(works="works.json"), folder=tmp_path, store=store
        )
    copy_lookups([garbled, later], old, copy)
    grades = [[r.grade for r in resolve([garbled, later], s).values()] for s in (old, copy, new)]
    assert grades == [["not_found", "verified"]] * 2 + [["garbled", "verified"]]


def test_several_processes_find_the_same_works_in_their_latest_versions(tmp_path, monkeypatch):
    retitled = work(1, title="Quite another name", doi=None, updated_date="2030-01-01")
    works = tmp_path / "works.jsonl"
    works.write_text("".join(json.dumps(each) + "\n" for each in [*WORKS, retitled]))
    alone = resolve_in_files(CASES, works)
    monkeypatch.setattr("citeaudit.ingest.openalex.files.LARGE_BYTES", 0)
    monkeypatch.setattr("citeaudit.core.user_files._LINES_BYTES", 1)
    assert resolve_in_files(CASES, works) == alone
    titles = {each.work.title for each in alone.values() if each.work}
    assert VERSIONED in titles
    assert title(1) not in titles
