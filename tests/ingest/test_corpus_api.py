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
