import gzip
import json
from itertools import pairwise

import pytest

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.papers.records import Reference
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.ingest.registries import Crossref, crossref_work, datacite_work
from citeaudit.references.lookups import copy_lookups, look_up, resolve
from citeaudit.warehouse.raw import RawFolder
from tests.data import real_data
from tests.standins.openalex import OpenAlexStandIn, work
from tests.standins.registries import RegistriesStandIn, crossref_item
from tests.standins.server import OUTAGE, Reply

LEE = ("Ann Lee",)
SILT = "Seasonal drift of silt in shallow tidal lagoons"
BIRDS = "Counting wading birds from cheap aerial images"
KELP = "Mapping kelp forests from small fishing boats"
DUNES = "How coastal dunes keep their fresh water"
MARSH = "Salt marshes and the people who manage them"
RETRACTED = {"updated-by": [{"type": "correction"}, {"type": "retraction"}]}
NOTICE = {"update-to": [{"DOI": "10.1234/w2", "type": "retraction"}]}

CASES = {
    Reference(title=SILT, authors=LEE, year=2020): ("verified", [], "W1"),
    Reference(title=SILT.replace("drift", "shift"), authors=LEE): ("garbled", ["title"], "W1"),
    Reference(title=BIRDS, doi="10.1234/w2"): ("wrong_details", ["retracted"], "W2"),
    Reference(title=BIRDS, authors=LEE): ("wrong_details", ["retracted"], "W2"),
    Reference(title=KELP, authors=LEE): ("verified", [], "doi:10.1234/kelp"),
    Reference(title=MARSH, authors=LEE): ("verified", [], "W3"),
    Reference(title=MARSH, doi="10.9999/dead"): ("wrong_details", ["doi"], "W3"),
    Reference(title=MARSH, doi="10.1234/kelp"): ("wrong_details", ["doi"], "W3"),
    Reference(title=MARSH, doi="10.1400/elsewhere"): ("verified", [], "W3"),
    Reference(title=DUNES, doi="10.5281/zenodo.1"): ("verified", [], "doi:10.5281/zenodo.1"),
    Reference(doi="10.1400/elsewhere"): ("verified", [], "doi:10.1400/elsewhere"),
    Reference(doi="10.9999/dead,too"): ("not_found", ["doi"], None),
    Reference(title="Tidal lagoons as quantum computers", authors=LEE): ("not_found", [], None),
}


@pytest.fixture
def openalex():
    titles = enumerate([SILT, BIRDS], start=1)
    works = [work(n, title=title, authors=[("A1", *LEE)]) for n, title in titles]
    with OpenAlexStandIn(
        [*works, work(3, title=MARSH, doi=None, authors=[("A1", *LEE)])]
    ) as server:
        yield server


@pytest.fixture
def registries():
    crossref = [
        crossref_item("10.1234/w1", SILT, LEE),
        crossref_item("10.1234/w2", BIRDS, LEE, **RETRACTED),
        crossref_item("10.1234/notice", BIRDS, LEE, **NOTICE),
        crossref_item("10.1234/kelp", KELP, LEE),
    ]
    datacite = [{"doi": "10.5281/zenodo.1", "titles": [{"title": DUNES}]}]
    with RegistriesStandIn(crossref, datacite, others=["10.1400/elsewhere"]) as server:
        yield server


@pytest.fixture
def run(openalex, registries, tmp_path):
    settings = ResolverSettings(base_url=openalex.url, **registries.settings)
    return lambda cases=CASES: look_up(cases, settings, folder=tmp_path, store=RawFolder(tmp_path))


def graded(folder):
    return {
        reference: (found.grade, list(found.problems), found.work and found.work.work_id)
        for reference, found in resolve(CASES, RawFolder(folder)).items()
    }


def test_the_services_together_grade_each_reference_and_are_asked_once(
    run, openalex, registries, tmp_path
):
    run()
    assert graded(tmp_path) == CASES
    counts = len(openalex.requests), len(registries.requests)
    run()
    assert (len(openalex.requests), len(registries.requests)) == counts
    copy_lookups(CASES, RawFolder(tmp_path), RawFolder(tmp_path / "audit"))
    assert graded(tmp_path / "audit") == CASES


def test_a_title_that_crossref_knows_costs_no_search(run, openalex):
    openalex.credits = 100
    run(list(CASES)[:1])
    assert openalex.credits == 99


@pytest.mark.parametrize("service", ["/crossref", "/datacite", "/doi/"])
@pytest.mark.parametrize(
    "fault",
    [
        OUTAGE,
        Reply(429, b""),
        Reply(200, b"<html>Sign in to this network</html>"),
        Reply(200, {"message": {"total-results": 3, "items": []}}),
    ],
)
def test_a_service_that_fails_condemns_no_reference(run, registries, tmp_path, service, fault):
    registries.interfere = lambda path: fault if path.startswith(service) else None
    with pytest.raises(StoppedEarlyError):
        run()
    changed = {ref: got[0] for ref, got in graded(tmp_path).items() if got != CASES[ref]}
    # A match stands without Crossref's word on retractions, since OpenAlex has its own.
    assert {grade for ref, grade in changed.items() if ref.title != BIRDS} == {"unchecked"}
    registries.interfere = lambda _: None
    run()
    assert graded(tmp_path) == CASES


def test_crossref_is_asked_no_faster_than_it_allows(registries):
    registries.per_second = 20
    with Crossref(registries.settings["crossref_url"]) as crossref:
        for _ in range(6):
            crossref.search(SILT)
    times = [request[-1] for request in registries.requests]
    assert sum(b - a for a, b in pairwise(times[1:])) >= 0.1


def test_an_email_address_is_sent_and_not_stored(run, registries, tmp_path, monkeypatch):
    monkeypatch.setenv("CITEAUDIT_EMAIL", "ann@example.org")
    monkeypatch.setenv("OPENALEX_API_KEY", "a-key-for-openalex-alone")
    run()
    for _, _, headers, _ in registries.requests:
        assert "mailto:ann@example.org" in headers["User-Agent"]
        assert "Authorization" not in headers
    assert not any("ann@" in path.read_text() for path in tmp_path.rglob("*.jsonl"))
    monkeypatch.setenv("CITEAUDIT_EMAIL", "ann\nlee")
    with pytest.raises(BadInputError, match="CITEAUDIT_EMAIL"):
        run([Reference(title="Something new")])


def test_only_those_who_use_the_public_openalex_ask_the_registries():
    assert ResolverSettings().asks_registries
    for own in ({"base_url": "http://127.0.0.1:9"}, {"works": "a.jsonl"}, {"registries": False}):
        assert not ResolverSettings(**own).asks_registries


def test_recorded_replies_are_read():
    with gzip.open(real_data("scholarly-api/exchanges.jsonl.gz")) as lines:
        replies = [each for each in map(json.loads, lines) if isinstance(each["response"], dict)]
    works = {}
    for each in replies:
        body = each["response"]
        if each["provider"] == "datacite":
            found = [datacite_work(body["data"]["attributes"])]
        elif body.get("message-type") in ("work", "work-list"):
            items = body["message"].get("items", [body["message"]])
            found = [crossref_work(item) for item in items if "DOI" in item]
        else:
            continue
        works |= {work.doi: work for work in found}
    assert len(works) > 80
    dryad, corrected = works["10.5061/dryad.8515"], works["10.1371/journal.pone.0033693"]
    assert (dryad.year, dryad.authors[0]) == (2011, "Ollomo, Benjamin")
    assert (corrected.year, corrected.venue, corrected.is_retracted) == (2012, "PLoS ONE", False)
