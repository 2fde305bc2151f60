import json

import pytest

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.study.metadata import GraphSettings
from citeaudit.ingest.coauthors.graph import freeze_graph, load_graph
from citeaudit.warehouse.raw import RawFolder
from tests.standins.openalex import OpenAlexStandIn, work

WORKS = [
    work(1, authors=["A1", "A2", "A3"]),
    work(2, authors=["A1", None, "A9999999999"]),
    work(3, authors=["A4", None, "A9999999999", "A5317838346"]),
    work(4, authors=["A1", "A5"], publication_year=2025),
    work(5, authors=["A1", *(f"A{100 + n}" for n in range(25))]),
    work(6, authors=["A6", "A7"], publication_year=2015),
    work(7, authors=["A2", "A1", "A1"]),
]
TRIANGLE = {("A1", "A2"), ("A1", "A3"), ("A2", "A3")}


def freeze(folder, authors=(), **settings):
    store = RawFolder(folder / "graph")
    return freeze_graph(GraphSettings(**settings), authors, folder=folder, store=store)


def edges(folder):
    graph = load_graph(RawFolder(folder / "graph"))
    return {tuple(sorted(graph.authors[end] for end in edge)) for edge in graph.edges}


def test_from_records_and_then_frozen(tmp_path):
    (tmp_path / "works.json").write_text(json.dumps(WORKS))
    summary = freeze(tmp_path, works="works.json")
    (tmp_path / "works.json").unlink()
    assert freeze(tmp_path, works="works.json") == summary
    assert edges(tmp_path) == TRIANGLE | {("A6", "A7")}
    assert (summary.author_count, summary.edge_count) == (6, 4)
    assert summary.window_warning([2021, None]) is None
    assert "runs to 2020, and 1 of" in summary.window_warning([2020, 2021])


def test_from_an_edge_list(tmp_path):
    rows = "A1;https://openalex.org/A2;2020\nA2;A1;2021\nA1;A3;2025\nA1;A9999999999;2020\nA1;;2020"
    (tmp_path / "edges.csv").write_text(f"Source;Target;Year\n{rows}")
    assert freeze(tmp_path, edges="edges.csv").edge_count == 1
    assert edges(tmp_path) == {("A1", "A2")}
    with pytest.raises(BadInputError, match="joins no two known authors"):
        freeze(tmp_path, edges="edges.csv", to_year=2016)


@pytest.mark.parametrize("year", ["year", "pub_year", "Publication date"])
def test_missing_values_join_nobody_and_the_window_holds_under_any_heading(tmp_path, year):
    rows = "A1,A2,2020\nA3,NA,2020\nA4,NA,2020\nA5,#N/A,2020\nA6,A7,NA\nA8,A9,2026"
    (tmp_path / "edges.csv").write_text(f"author_a,author_b,{year}\n{rows}")
    freeze(tmp_path, edges="edges.csv")
    assert edges(tmp_path) == {("A1", "A2")}


def test_a_column_that_may_hold_the_year_is_not_passed_over(tmp_path):
    (tmp_path / "edges.csv").write_text("author_a,author_b,last_year\nA1,A2,2026")
    with pytest.raises(BadInputError, match="'last_year' says when"):
        freeze(tmp_path, edges="edges.csv")


def test_from_the_api_and_for_more_authors(tmp_path):
    with OpenAlexStandIn(WORKS) as server:
        freeze(tmp_path, ["A1", "A4", None, "A9999999999"], base_url=server.url)
        assert edges(tmp_path) == TRIANGLE
        server.requests.clear()
        freeze(tmp_path, ["A1", "A4", "A6"], base_url=server.url)
        assert edges(tmp_path) == TRIANGLE | {("A6", "A7")}
        assert {r.query["filter"].split(",")[0] for r in server.requests} == {
            "authorships.author.id:A6"
        }


def test_a_stopped_fetch_leaves_no_partial_graph_and_resumes(tmp_path):
    works = [work(n, authors=[f"A{n % 120}", f"A{1000 + n}"]) for n in range(360)]
    authors = [f"A{n}" for n in range(120)]
    with OpenAlexStandIn(works, credits=2) as server:
        with pytest.raises(StoppedEarlyError):
            freeze(tmp_path, authors, base_url=server.url)
        assert load_graph(RawFolder(tmp_path / "graph")) is None
        server.credits = 100
        assert freeze(tmp_path, authors, base_url=server.url).edge_count == 360
        assert len(set(map(str, server.answered))) == len(server.answered)
