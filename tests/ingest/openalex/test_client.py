import gzip
import json

import pytest

from citeaudit.core.errors import StoppedEarlyError
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.client import OpenAlex
from citeaudit.ingest.openalex.connection import Connection, RefusedQueryError
from citeaudit.ingest.openalex.files import read_records
from tests.data import real_data
from tests.standins.openalex import BURST, OpenAlexStandIn, work
from tests.standins.server import Reply


def recorded(name):
    folder = real_data("openalex/envelopes")
    (entry,) = (e for e in json.loads((folder / "index.json").read_text()) if e["file"] == name)
    body = (folder / name).read_bytes()
    body = gzip.decompress(body) if name.endswith(".gz") else body
    return Reply(entry["status"], body, entry["headers"])


@pytest.fixture
def server():
    with OpenAlexStandIn() as server:
        yield server


@pytest.fixture
def api(server):
    with Connection(server.url) as connection:
        yield OpenAlex(connection)


def replay(server, *replies):
    remaining = iter(replies)
    server.interfere = lambda _: next(remaining)


def walk(api):
    return [records.to_work(r).work_id for r in api.works_where("ids.openalex", ["W1"], "id")]


def test_a_recorded_last_page_that_still_names_a_cursor(server, api):
    replay(server, recorded("list_cursor_page1.json"))
    assert sorted(walk(api)) == ["W3045921891", "W3046863325"]
    assert len(server.requests) == 1


def test_a_recorded_cursor_is_followed_to_the_empty_page(server, api, monkeypatch):
    monkeypatch.setattr(Connection, "has_key", True)
    first = recorded("list_search_200_results.json.gz")
    replay(server, first, recorded("list_cursor_page2_empty.json"))
    assert len(walk(api)) == 200
    assert server.requests[1].query["cursor"] == json.loads(first.body)["meta"]["next_cursor"]


def test_a_recorded_page_with_a_null_cursor(server, api):
    page = recorded("list_references_cited_by.json.gz")
    replay(server, page)
    assert len(walk(api)) == len(json.loads(page.body)["results"]) > 0


def test_a_recorded_single_work_without_a_title(server, api):
    replay(server, recorded("work_single_null_title.json"), Reply(404, b"<html></html>"))
    found = records.to_work(api.get("works/W4234567890", {}))
    assert (found.title, found.year, found.doi) == ("", 2018, "10.4018/jnn.20180101")
    assert api.get("works/W1", {}) == {}


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("error_400_bad_filter.json", RefusedQueryError, "not a valid field"),
        ("error_400_bad_select.json", RefusedQueryError, "not a valid select field"),
        ("error_401_bad_key.json", StoppedEarlyError, "API key not found"),
    ],
)
def test_recorded_errors(server, api, name, error, message):
    replay(server, recorded(name))
    with pytest.raises(error, match=message):
        walk(api)


def test_every_field_that_we_select_is_one_that_openalex_lists():
    listed = json.loads(recorded("error_400_bad_select.json").body)["message"].split(": ")[1]
    assert set(records.WORK_FIELDS.split(",")) <= set(listed.rstrip(".").split(", "))


def test_a_rate_limit_on_page_three_and_a_repeated_work(server, api):
    server.entities["works"] = [work(n) for n in [*range(150), 7, *range(150, 450)]]
    for read in (
        lambda: api.works_where("type", ["article"], "id"),
        lambda: api.sample("works", ["type:article"], "id", size=500, seed=1),
    ):
        server.requests.clear()
        server.interfere = lambda _: BURST if len(server.requests) == 3 else None
        assert sorted(r["id"] for r in read()) == sorted(work(n)["id"] for n in range(450))
        assert server.requests[3] == server.requests[2]


def test_retry_after_is_obeyed(server, api, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    replay(server, BURST._replace(headers={"Retry-After": "7"}), Reply(200, {"results": []}))
    assert (walk(api), waits) == ([], [7])


def test_real_records_in_todays_schema():
    path = real_data("openalex/works_recent_schema.jsonl.gz")
    works = [records.to_work(record) for _, record in read_records(path)]
    assert len(works) == 561
    assert sum(bool(each.title and each.abstract) for each in works) == 317
    assert not any("<mml:" in each.title + each.abstract for each in works)
    assert all(each.oecd_field for each in works if each.field)
