"""Hop distances on a generated heavy-tailed graph, against one SciPy search for each source."""

import argparse
import resource
import time

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from citeaudit.core.coauthors import CoauthorGraph
from citeaudit.models.distance import NO_PATH, adjacency, hop_distances


def heavy_tailed_graph(authors, edges, rng):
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


def depth(parents, source, node):
    hops = 0
    while node != source and node >= 0:
        node, hops = parents[node], hops + 1
    return hops if node == source else NO_PATH


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--authors", type=int, default=2_000_000)
    parser.add_argument("--edges", type=int, default=20_000_000)
    parser.add_argument("--pairs", type=int, default=1_000_000)
    parser.add_argument("--sources", type=int, default=3500)
    parser.add_argument("--sample", type=int, default=10, help="sources on which to time SciPy")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    graph = heavy_tailed_graph(arguments.authors, arguments.edges, rng)
    citing = rng.choice(arguments.authors, arguments.sources, replace=False)
    sources = rng.choice(citing, arguments.pairs)
    targets = rng.integers(arguments.authors, size=arguments.pairs)
    ids = [[graph.authors[node] for node in nodes] for nodes in (sources, targets)]

    started = time.perf_counter()
    hops = hop_distances(graph, *ids)
    ours_s = time.perf_counter() - started
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20

    matrix, scipy_s = adjacency(graph).astype(np.float64), 0.0
    for source in citing[: arguments.sample]:
        started = time.perf_counter()
        _, parents = breadth_first_order(matrix, source)
        scipy_s += (time.perf_counter() - started) * arguments.sources / arguments.sample
        expected = [depth(parents, source, target) for target in targets[sources == source]]
        if hops[sources == source].tolist() != expected:
            raise SystemExit(f"Distances from author {source} differ from SciPy's.")
    print(f"{arguments.authors:,} authors, {arguments.edges:,} edges, {arguments.pairs:,} pairs")
    print(f"citeaudit: {ours_s:.1f} s with indexing and compiling, peak {peak_gb:.2f} GB")
    print(f"mean distance {hops[hops >= 0].mean():.2f}, no path for {(hops < 0).mean():.2%}")
    print(f"SciPy: {scipy_s:.0f} s, scaled from {arguments.sample} sources with equal distances")
    print(f"ratio: {scipy_s / ours_s:.1f}")


if __name__ == "__main__":
    main()
