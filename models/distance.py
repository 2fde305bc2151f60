"""Exact hop distances in the coauthorship graph, by bidirectional breadth-first search."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numba
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from citeaudit.core.coauthors import CoauthorGraph

NO_PATH = -1
AUTHOR_UNKNOWN = -2
MAX_THREADS = 8  # each holds 12 bytes an author

Integers = NDArray[np.int32]


def work_distances(graph: CoauthorGraph, works: pd.DataFrame) -> pd.DataFrame:
    """Distances over the four first/last × first/last author pairs of each citing and cited work.

    `works` has citing_first_id, citing_last_id, cited_first_id and cited_last_id.
    """
    ends = list(product(("citing_first_id", "citing_last_id"), ("cited_first_id", "cited_last_id")))
    sources = np.concatenate([works[citing].to_numpy(object) for citing, _ in ends])
    targets = np.concatenate([works[cited].to_numpy(object) for _, cited in ends])
    hops = hop_distances(graph, sources, targets).reshape(len(ends), -1).T
    reached = pd.DataFrame(np.where(hops >= 0, hops, np.nan), index=works.index)
    status = np.select(
        [(hops >= 0).any(axis=1), (hops == NO_PATH).any(axis=1)],
        ["reachable", "no_path"],
        "author_unknown",
    )
    return pd.DataFrame(
        {
            "distance_status": status,
            "author_distance": reached.mean(axis=1),
            "nearest_distance": reached.min(axis=1),
            "reachable_pairs": reached.count(axis=1),
        }
    )


def hop_distances(
    graph: CoauthorGraph, sources: Iterable[str | None], targets: Iterable[str | None]
) -> Integers:
    """For each pair of author ids its hops, NO_PATH, or AUTHOR_UNKNOWN (null or not in the graph).

    An author is zero hops from themself, in the graph or not.
    """
    codes, ids = pd.factorize(np.array([*sources, *targets], dtype=object))
    source_codes, target_codes = codes.reshape(2, -1)
    # A null's code is -1, which picks the appended value.
    nodes = np.append(pd.Index(graph.authors, dtype=object).get_indexer(ids), -1)
    starts, goals = nodes[source_codes], nodes[target_codes]
    hops = np.full(len(starts), AUTHOR_UNKNOWN, np.int32)
    is_known = (starts >= 0) & (goals >= 0)
    if is_known.any():
        pairs, inverse = np.unique(starts[is_known] << 32 | goals[is_known], return_inverse=True)
        hops[is_known] = _node_distances(adjacency(graph), pairs >> 32, pairs & 0xFFFFFFFF)[inverse]
    hops[(source_codes == target_codes) & (source_codes >= 0)] = 0
    return hops


def adjacency(graph: CoauthorGraph) -> sparse.csr_array:
    size = len(graph.authors)
    one_way = sparse.csr_array((np.ones(len(graph.edges), bool), graph.edges.T), (size, size))
    return (one_way + one_way.T).tocsr()


def _node_distances(
    matrix: sparse.csr_array, starts: NDArray[np.int64], goals: NDArray[np.int64]
) -> Integers:
    # Without this, each pair from two large components would exhaust one of them.
    _, component = connected_components(matrix, connection="strong")
    hops = np.where(starts == goals, 0, NO_PATH).astype(np.int32)
    to_search = np.flatnonzero((component[starts] == component[goals]) & (starts != goals))
    offsets, neighbours = (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
    )

    def search(share: NDArray[np.int64]) -> None:
        found = np.empty(len(share), np.int32)
        marks, queues = np.zeros(len(component), np.int32), np.empty((2, len(component)), np.int32)
        _search_pairs(offsets, neighbours, starts[share], goals[share], marks, queues, found)
        hops[share] = found

    threads = min(os.cpu_count() or 1, MAX_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(search, np.array_split(to_search, threads)))
    return hops


# Not cached: numba would write beside the installed file. Plain loops keep compiling short.
@numba.njit(nogil=True)
def _search_pairs(
    offsets: NDArray[np.int64],
    neighbours: Integers,
    starts: NDArray[np.int64],
    goals: NDArray[np.int64],
    marks: Integers,
    queues: Integers,
    found: Integers,
) -> None:
    """Grow a ball from each end, always the one with fewer edges to follow, until they touch.

    Each pair is distinct and connected. Marks are new for each pair, so they are never cleared.
    """
    for pair in range(len(starts)):
        start, goal = starts[pair], goals[pair]
        queue, other_queue = queues[0], queues[1]
        queue[0], other_queue[0] = start, goal
        mark, other_mark = pair + 1, -pair - 1
        marks[start], marks[goal] = mark, other_mark
        head, tail, cost = 0, 1, offsets[start + 1] - offsets[start]
        other_head, other_tail, other_cost = 0, 1, offsets[goal + 1] - offsets[goal]
        hops, has_met = 0, False
        while not has_met:
            if other_cost < cost:
                queue, other_queue, mark, other_mark = other_queue, queue, other_mark, mark
                head, other_head, tail, other_tail = other_head, head, other_tail, tail
                other_cost = cost
            hops += 1
            level_end, cost = tail, 0
            while head < level_end and not has_met:
                node = queue[head]
                head += 1
                for edge in range(offsets[node], offsets[node + 1]):
                    neighbour = neighbours[edge]
                    if marks[neighbour] == other_mark:
                        has_met = True
                        break
                    if marks[neighbour] != mark:
                        marks[neighbour] = mark
                        queue[tail] = neighbour
                        tail += 1
                        cost += offsets[neighbour + 1] - offsets[neighbour]
        found[pair] = hops
