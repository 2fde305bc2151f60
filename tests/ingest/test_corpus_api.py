import logging
from datetime import timedelta

import pytest

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.records import now
from citeaudit.core.study.corpus import CorpusSettings
from citeaudit.ingest.corpus import fetch_works, take_snapshot
from citeaudit.warehouse.raw import RawFolder
from tests.standins.openalex import BURST, OpenAlexStandIn, institution, work
from tests.standins.server import OUTAGE, Reply

KEY = "planted-key-123"


@pytest.fixture
def server():
    cited = [*range(1, 151), 999, 4285719527]
    works = [work(n) for n in range(150, 1, -1)] + [work(4285719527)]
    works += [work(1, authors=[f"A{n}" for n in range(130)])]
    works += [work(1000 + n, references=[*cited, 1000 + n]) for n in range(4)]
    works += [work(2000, references=cited, field=(12, "Arts and Humanities"))]
    works += [work(2001, references=cited, field=(22, "Engineering"), language="de")]
    works += [
        work(2002, references=cited, field=(22, "Engineering"), publication_date="2019-01-01")
    ]
    codes = ["US", "DE", "BR", "KE", "IN", "CN", "JP"]
    with OpenAlexStandIn(works, [institution(n, codes[n % 7], n + 1) for n in range(70)]) as server:
        yield server


def snapshot(server, folder, **changes):
    settings = CorpusSettings(
        **{"base_url": server.url, "from": "2020-01-01", "focal_per_field": 2} | changes,
        institutions_per_region=3,
    )
    return take_snapshot(settings, folder=folder, pool_size=30, seed=0, cache=RawFolder(folder))


def test_pools_by_field_and_window_and_a_bank(server, tmp_path):
    taken = snapshot(server, tmp_path)
    fields = [taken.works[pool.focal_id].oecd_field for pool in taken.bibliographies]
    assert fields == ["medical_and_health_sciences"] * 2 + ["humanities"]
    retrieval_order = [*range(100, 0, -1), *range(150, 100, -1)]
    for pool in taken.bibliographies:
        assert pool.reference_ids == tuple(f"W{n}" for n in retrieval_order)
    assert {e.reason: e.count for e in taken.exclusions if e.role == "reference"} == {
        "deleted": 3,
        "focal_itself": 2,
        "not_in_source": 3,
    }
    assert taken.works["W1"].author_count == 130
    assert len(taken.institutions) == 18


def test_spent_credits_stop_at_once_and_nothing_is_fetched_twice(server, tmp_path):
    server.credits = 4
    started = now()
    with pytest.raises(StoppedEarlyError) as stopped:
        snapshot(server, tmp_path / "a")
    resets = [f"{time + timedelta(seconds=54000):%Y-%m-%d %H:%M}" for time in (started, now())]
    assert any(reset in str(stopped.value) for reset in resets)
    assert len(server.requests) == len(server.answered) + 1
    server.credits = 1000
    resumed = snapshot(server, tmp_path / "a")
    assert len(set(map(str, server.answered))) == len(server.answered)
    assert resumed == snapshot(server, tmp_path / "b")


@pytest.mark.parametrize("fault", [BURST, OUTAGE, Reply(200, b"<html>Sign in</html>")])
def test_passing_faults_change_nothing(server, tmp_path, fault):
    undisturbed = snapshot(server, tmp_path / "a")
    server.interfere = lambda _: fault if len(server.requests) % 2 else None
    assert snapshot(server, tmp_path / "b") == undisturbed


@pytest.mark.parametrize(
    ("reply", "error", "message", "requests"),
    [
        (OUTAGE, StoppedEarlyError, "not answering .HTTP 503", 4),
        (Reply(429, {"message": "Plan upgrade required"}), BadInputError, "Plan upgrade", 1),
        (Reply(404, b""), BadInputError, "base_url", 1),
        (Reply(401, {"message": f"No key {KEY}"}), StoppedEarlyError, "OPENALEX_API_KEY", 1),
    ],
)
def test_lasting_faults(server, tmp_path, monkeypatch, reply, error, message, requests):
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    server.interfere = lambda _: reply
    with pytest.raises(error, match=message) as raised:
        snapshot(server, tmp_path)
    assert len(server.requests) == requests
    assert KEY not in str(raised.value)


def test_the_key_is_sent_but_never_stored_or_passed_on(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("OPENALEX_API_KEY", KEY + "\n")
    caplog.set_level(logging.DEBUG)
    with OpenAlexStandIn() as elsewhere:
        moved = Reply(302, b"", {"Location": f"{elsewhere.url}/institutions"})
        server.interfere = lambda request: moved if request.path == "institutions" else None
        taken = snapshot(server, tmp_path)
    assert {request.authorization for request in server.requests} == {f"Bearer {KEY}"}
    assert {request.authorization for request in elsewhere.requests} == {None}
    (pages,) = map(RawFolder, tmp_path.iterdir())
    stored = b"".join(line for name in pages.frozen_names() for line in pages.frozen_lines(name))
    assert KEY not in stored.decode() + taken.model_dump_json() + caplog.text


def test_a_new_label_fetches_the_same_works_anew(server, tmp_path):
    def citations(label):
        settings = CorpusSettings(base_url=server.url, snapshot=label)
        works = fetch_works(["W150", "W999"], settings, folder=tmp_path, cache=RawFolder(tmp_path))
        return {work_id: each.cited_by_count for work_id, each in works.items()}

    assert citations("may") == {"W150": 0}
    server.entities["works"][0]["cited_by_count"] = 5
    assert (citations("may"), citations("june")) == ({"W150": 0}, {"W150": 5})


def test_an_empty_window_is_bad_input(server, tmp_path):
    with pytest.raises(BadInputError, match="wider window"):
        snapshot(server, tmp_path, **{"from": "2030-01-01"})


def left_out(taken, role="reference"):
    return {each.reason: each.count for each in taken.exclusions if each.role == role}


def asked_ids(request):
    name, _, values = request.query.get("filter", "").partition(":")
    return values.split("|") if name == "ids.openalex" else []


def test_a_partial_page_is_never_kept(server, tmp_path):
    whole = snapshot(server, tmp_path / "a")
    partial = Reply(200, {"meta": {"count": 0, "timed_out": True}, "results": []})
    server.interfere = lambda _: partial
    with pytest.raises(StoppedEarlyError, match="only a part"):
        snapshot(server, tmp_path / "b")
    server.interfere = lambda _: None
    assert snapshot(server, tmp_path / "b") == whole


@pytest.mark.parametrize(("most_served", "lost"), [(0, 3), (25, 0)])
def test_a_page_that_always_fails_costs_only_its_bad_record(server, tmp_path, most_served, lost):
    server.interfere = lambda r: "W7" in (ids := asked_ids(r)) and len(ids) > most_served and OUTAGE
    taken = snapshot(server, tmp_path)
    assert [len(pool.reference_ids) for pool in taken.bibliographies] == [150 - bool(lost)] * 3
    assert left_out(taken).get("unavailable", 0) == lost


def test_failures_for_every_work_are_an_outage(server, tmp_path):
    server.interfere = lambda request: asked_ids(request) and OUTAGE
    with pytest.raises(StoppedEarlyError, match="not answering"):
        snapshot(server, tmp_path)


def test_a_page_of_a_sample_that_always_fails_is_counted(server, tmp_path):
    def is_lost(request):
        return request.query.get("page") == "1" and "22" in request.query["filter"].split(":")[-1]

    server.interfere = lambda request: is_lost(request) and OUTAGE
    taken = snapshot(server, tmp_path, focal_per_field=6)
    assert (len(taken.bibliographies), left_out(taken, "focal")) == (5, {"unavailable": 100})


def test_bad_records_and_abstracts_are_left_out_and_counted(server, tmp_path):
    works = {each["id"].rpartition("/")[2]: each for each in server.entities["works"]}
    works["W7"]["publication_year"] = "soon"
    works["W8"]["abstract_inverted_index"] = {"No abstract is available for this article.": [0]}
    works["W9"]["abstract_inverted_index"] = None
    works["W9"]["primary_location"] = {"source": {"host_organization_name": "Example Press"}}
    taken = snapshot(server, tmp_path)
    assert not {"W7", "W8", "W9"} & set(taken.works)
    assert [left_out(taken)[why] for why in ("malformed", "junk_abstract", "no_abstract")] == [
        3
    ] * 3
    assert any("Example Press (3)" in warning for warning in taken.warnings)


def test_a_merged_work_is_followed_to_its_survivor(server, tmp_path):
    server.entities["works"].append(work(5000))
    server.merged = {"W999": "W5000"}
    taken = snapshot(server, tmp_path)
    assert "W5000" in taken.works
    assert "not_in_source" not in left_out(taken)
    settings, cache = CorpusSettings(base_url=server.url), RawFolder(tmp_path)
    again = fetch_works(["W999", "W998"], settings, folder=tmp_path, cache=cache)
    assert {i: each.title for i, each in again.items()} == {"W999": work(5000)["title"]}
