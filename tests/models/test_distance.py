import csv
import gzip
import random
from itertools import product

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.coauthors import GraphBuilder
from citeaudit.core.study.metadata import GraphSettings
from citeaudit.ingest.coauthors.graph import freeze_graph, load_graph
from citeaudit.models.distance import NO_PATH, hop_distances, work_distances
from citeaudit.warehouse.raw import RawFolder
from tests.data import real_data

COLUMNS = ["citing_first_id", "citing_last_id", "cited_first_id", "cited_last_id"]


def graph_of(teams):
    builder = GraphBuilder()
    for team in teams:
        builder.add_team(team)
    return builder.build()


def assert_same_as_networkx(graph, reference, sources, targets):
    lengths = {source: nx.shortest_path_length(reference, source) for source in sources}
    pairs = list(product(sources, targets))
    expected = [lengths[source].get(target, NO_PATH) for source, target in pairs]
    assert hop_distances(graph, *zip(*pairs, strict=True)).tolist() == expected


@pytest.mark.reference
def test_the_real_coauthor_graph(tmp_path):
    path = real_data("papers/coauthors/acl_anthology_edges_2015_2022.tsv.gz")
    store = RawFolder(tmp_path)
    summary = freeze_graph(GraphSettings(edges=path.name), [], folder=path.parent, store=store)
    assert (summary.author_count, summary.edge_count) == (40_973, 167_936)
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        reference = nx.Graph((row["author_a"].strip(), row["author_b"].strip()) for row in rows)
    rng, authors = random.Random(0), list(reference)
    sources, targets = rng.sample(authors, 6), rng.sample(authors, 3000)
    assert_same_as_networkx(load_graph(store), reference, sources, targets)


@pytest.mark.reference
@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from("abcdefghijklmnop")] * 2), min_size=1, max_size=30))
def test_all_pairs_of_any_small_graph(edges):
    reference = nx.Graph(edges)
    assert_same_as_networkx(graph_of(edges), reference, list(reference), list(reference))


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        (("a", "b", "c", "d"), ["reachable", 2, 1, 4]),
        (("a", None, "d", "x"), ["reachable", 3, 3, 1]),
        (("new", "a", "new", "new"), ["reachable", 0, 0, 2]),
        (("a", "b", "x", None), ["no_path", None, None, 0]),
        (("a", "b", "new", None), ["author_unknown", None, None, 0]),
        ((None, None, None, None), ["author_unknown", None, None, 0]),
    ],
)
def test_the_four_author_pairs(authors, expected):
    works = pd.DataFrame([authors], columns=COLUMNS, index=[7], dtype="string")
    row = work_distances(graph_of(["ab", "bc", "cd", "xy"]), works).loc[7]
    assert [None if pd.isna(value) else value for value in row] == expected


def test_no_works_and_no_authors():
    assert work_distances(graph_of([]), pd.DataFrame(columns=COLUMNS)).empty
