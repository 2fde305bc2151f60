import time

import pytest

from citeaudit.core.corpus import Work
from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.ingest.semantic_scholar import RefusedPaperError, SemanticScholar
from tests.standins.semantic_scholar import BURST, SemanticScholarStandIn, edge
from tests.standins.server import OUTAGE, Reply

DOI = "10.1234/focal"


def paper(work_id="W1", doi=DOI, title="A title"):
    return Work(work_id=work_id, doi=doi, title=title, abstract="Text.")


@pytest.fixture
def service(monkeypatch):
    monkeypatch.delenv("SEMANTIC_SCHOLAR_API_KEY", raising=False)
    with SemanticScholarStandIn({DOI: [edge(2, DOI="10.1234/a")]}) as stand_in:
        yield stand_in


def fetch(service, doi=DOI, rate=1000):
    with SemanticScholar(service.url, rate) as client:
        return client.prominence(paper(doi=doi))


def test_candidates_are_found_by_doi_then_number_then_an_unshared_title(service):
    service.papers[DOI] = [
        edge(3, influential=True, DOI="10.1234/ABC", CorpusId=5),
        edge(2, MAG="77"),
        edge(0, title="The Origin of Clouds."),
        edge(4, title="Editorial"),
        edge(5, title="Editorial"),
        edge(None, DOI="10.1234/null"),
        {"contexts": ["A passage."], "isInfluential": False, "citedPaper": None},
    ]
    found = fetch(service)
    assert found.of(paper(doi="10.1234/abc")).is_influential
    counts = [
        found.of(candidate).context_count
        for candidate in (
            paper(doi="10.1234/abc"),
            paper("W77", None),
            paper(doi=None, title="Origin of clouds"),
            paper(doi=None, title="Editorial"),
            paper(doi="10.1234/null"),
            paper(doi=None, title="Not listed"),
        )
    ]
    assert counts == [3, 2, 0, None, None, None]


@pytest.mark.parametrize(
    ("papers", "doi", "status"),
    [
        ({DOI: None}, DOI, "withheld"),
        ({DOI: []}, DOI, "withheld"),
        ({}, DOI, "not_found"),
        ({}, None, "no_doi"),
        ({DOI: [edge(0, DOI="10.1234/a"), edge(0, DOI="10.1234/b")]}, DOI, "found"),
    ],
)
def test_unknown_is_not_zero(service, papers, doi, status):
    service.papers = papers
    found = fetch(service, doi)
    mention = found.of(paper(doi="10.1234/a"))
    assert (found.status, mention.context_count, mention.is_influential) == (status, None, None)


def test_every_page_is_read_once_through_faults(service):
    service.papers[DOI] = [edge(1, MAG=str(number)) for number in range(1, 2501)]
    faults = [None, BURST, OUTAGE, None, Reply(200, b"<html>"), Reply(200, {"message": "?"})]
    service.interfere = lambda _: faults.pop(0) if faults else None
    assert [int(each.mag_id) for each in fetch(service).mentions] == list(range(1, 2501))


def test_a_doi_stays_text_in_the_address(service):
    doi = "10.1002/(sici)1097<3::aid>3.0.co;2-#?x%20"
    service.papers[doi] = service.papers[DOI]
    assert fetch(service, doi).status == "found"


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (OUTAGE, "not answering", 4),
        (Reply(429, {}, {"Retry-After": "54000"}), "15.0 hours", 1),
        (Reply(403, {"message": "secret-key is wrong"}), "SEMANTIC_SCHOLAR_API_KEY", 1),
        (Reply(404, b"Not Found"), "semantic_scholar_url", 1),
        (Reply(302, b"", {"Location": "/elsewhere"}), "semantic_scholar_url", 1),
    ],
)
def test_a_stop_names_its_cause_and_never_the_key(service, monkeypatch, reply, message, requests):
    monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", "secret-key\n")
    service.interfere = lambda _: reply
    with pytest.raises(StoppedEarlyError, match=message) as stop:
        fetch(service)
    assert "secret-key" not in str(stop.value)
    assert [request.key for request in service.requests] == ["secret-key"] * requests


def test_a_refused_query_is_not_a_missing_paper(service):
    service.interfere = lambda _: Reply(400, {"error": "Bad id"})
    with pytest.raises(RefusedPaperError):
        fetch(service)


def test_a_key_with_impossible_characters_is_refused(service, monkeypatch):
    monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", "“key”")
    with pytest.raises(BadInputError, match="SEMANTIC_SCHOLAR_API_KEY"):
        fetch(service)


def test_requests_keep_their_distance(service):
    service.papers[DOI] *= 2500
    started = time.monotonic()
    fetch(service, rate=5)
    assert len(service.requests) == 3
    assert time.monotonic() - started >= 0.4
