"""Hop distances on a generated heavy-tailed graph, against one SciPy search for each source."""

import time
from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from benchmarks.figures import Figure
from citeaudit.core.coauthors import CoauthorGraph
from citeaudit.models.distance import NO_PATH, adjacency, hop_distances

AUTHORS, EDGES, PAIRS, SOURCES = 2_000_000, 20_000_000, 1_000_000, 3500
SCIPY_SOURCES = 10


def heavy_tailed_graph(authors: int, edges: int, rng: np.random.Generator) -> CoauthorGraph:
    """Chung and Lu's model, with degrees that follow a power law of exponent 2.5."""
    weights = np.cumsum((np.arange(authors) + 50.0) ** (-2 / 3))
    labels = rng.permutation(authors)  # or the hubs would share the processor's cache
    pairs = np.empty(0, np.int64)
    while len(pairs) < edges:
        count = edges - len(pairs)
        a, b = (labels[np.searchsorted(weights, rng.random(count) * weights[-1])] for _ in "ab")
        pairs = np.union1d(pairs, (np.minimum(a, b) << 32 | np.maximum(a, b))[a != b])
    ends = np.column_stack([(pairs >> 32).astype(np.int32), (pairs & 0xFFFFFFFF).astype(np.int32)])
    return CoauthorGraph([f"A{number}" for number in range(authors)], ends)


def depth(parents: np.ndarray, source: int, node: int) -> int:
    hops = 0
    while node != source and node >= 0:
        node, hops = parents[node], hops + 1
    return hops if node == source else NO_PATH


def measure() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    graph = heavy_tailed_graph(AUTHORS, EDGES, rng)
    citing = rng.choice(AUTHORS, SOURCES, replace=False)
    sources = rng.choice(citing, PAIRS)
    targets = rng.integers(AUTHORS, size=PAIRS)
    ids = [[graph.authors[node] for node in nodes] for nodes in (sources, targets)]

    started = time.perf_counter()
    hops = hop_distances(graph, *ids)
    ours_s = time.perf_counter() - started

    matrix, scipy_s = adjacency(graph).astype(np.float64), 0.0
    for source in citing[:SCIPY_SOURCES]:
        started = time.perf_counter()
        _, parents = breadth_first_order(matrix, source)
        scipy_s += (time.perf_counter() - started) * SOURCES / SCIPY_SOURCES
        expected = [depth(parents, source, target) for target in targets[sources == source]]
        if hops[sources == source].tolist() != expected:
            raise SystemExit(f"Distances from author {source} differ from SciPy's.")
    yield Figure("ours, with indexing and compiling", ours_s, "s")
    yield Figure("SciPy", scipy_s, "s")
    yield Figure("ours", scipy_s / ours_s, "times as fast")
