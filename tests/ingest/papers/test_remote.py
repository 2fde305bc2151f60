import gzip

import pytest

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.study.papers import PaperSettings
from citeaudit.ingest import fetching
from citeaudit.ingest.papers.read import read_papers
from tests.ingest.papers.samples import read, tei
from tests.standins.full_texts import FullTextStandIn
from tests.standins.server import OUTAGE, Reply

KEY = "a-test-key"
WORKS = {"W1": tei(title="On moss").encode(), "W2": tei(title="On ferns").encode()}


@pytest.fixture(autouse=True)
def _key_and_no_waiting(monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    monkeypatch.setattr(fetching, "RETRY_WAITS_S", (0, 0))


def fetch(study, server, *works):
    return read_papers(study, PaperSettings(openalex_works=works, openalex_content_url=server.url))


def test_a_full_text_is_paid_for_once_and_the_key_is_not_stored(tmp_path, monkeypatch):
    with FullTextStandIn(WORKS, KEY, [OUTAGE]) as server:
        papers, skipped = fetch(tmp_path, server, "https://openalex.org/w1", "W1", "W9")
        monkeypatch.delenv("OPENALEX_API_KEY")
        assert fetch(tmp_path, server, "W1")[0] == papers
    assert [(paper.source, paper.title) for paper in papers] == [("W1", "On moss")]
    assert [(each.source, each.reason) for each in skipped] == [("W9", "not_found")]
    assert len(server.requests) == 3
    [stored] = tmp_path.rglob("*.gz")
    assert KEY.encode() not in gzip.decompress(stored.read_bytes())


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([Reply(429, {}, {"Retry-After": 54000})], "15.0 hours"),
        ([OUTAGE] * 3, "not answering"),
        ([Reply(401, {})], "OPENALEX_API_KEY"),
        ([Reply(200, b"<html>Sign in</html>")], "not TEI"),
    ],
)
def test_an_outage_stops_the_run_and_the_next_fetches_what_is_missing(tmp_path, faults, message):
    with FullTextStandIn(WORKS, KEY, [None, *faults]) as server:
        with pytest.raises(StoppedEarlyError, match=message):
            fetch(tmp_path, server, "W1", "W2")
        server.requests.clear()
        papers, _ = fetch(tmp_path, server, "W1", "W2")
    assert (len(papers), server.requests) == (2, ["/works/W2.grobid-xml"])


def test_no_key_is_bad_input(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENALEX_API_KEY")
    with FullTextStandIn(WORKS, KEY) as server, pytest.raises(BadInputError, match="key"):
        fetch(tmp_path, server, "W1")


def test_a_pdf_goes_through_grobid_once(tmp_path):
    with FullTextStandIn({b"%PDF moss": WORKS["W1"]}, faults=[OUTAGE]) as server:
        papers, skipped = read(
            tmp_path, {"a.pdf": "%PDF moss", "b.pdf": "?"}, grobid_url=server.url
        )
        (tmp_path / "papers" / "b.pdf").unlink()
        assert read(tmp_path, {}, grobid_url=server.url) == (papers, [])
    assert [(paper.source, paper.title) for paper in papers] == [("a.pdf", "On moss")]
    assert [(each.source, each.reason) for each in skipped] == [("b.pdf", "unreadable")]
    assert len(server.requests) == 3


def test_a_wrong_grobid_address_is_bad_input(tmp_path):
    with FullTextStandIn({}) as server, pytest.raises(BadInputError, match="grobid_url"):
        read(tmp_path, {"a.pdf": "%PDF"}, grobid_url=f"{server.url}/elsewhere")


def test_fetching_stops_when_texts_cannot_be_kept(tmp_path):
    (tmp_path / "raw").write_text("a file where the folder should be")
    with FullTextStandIn(WORKS, KEY) as server, pytest.raises(StoppedEarlyError, match="keep"):
        fetch(tmp_path, server, "W1", "W2")
    assert len(server.requests) == 1
