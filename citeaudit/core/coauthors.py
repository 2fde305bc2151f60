"""The coauthorship graph: who has written with whom, within a window of years."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from citeaudit.core.records import Record

GRAPH_OVERLAPS = "graph_overlaps"  # the distance status of the works of a paper that it reaches


@dataclass(frozen=True)
class CoauthorGraph:
    authors: Sequence[str]
    edges: NDArray[np.int32]  # one row for each pair of coauthors: two positions in `authors`


class GraphSummary(Record):
    graph_id: str
    source: str
    built_at: datetime
    from_year: int
    to_year: int
    last_year: int | None  # of the works or edges used; None if they give no years
    author_count: int
    edge_count: int

    def overlaps(self, paper_year: int | None) -> bool:
        """A graph that reaches a paper's own time may hold ties that its citing made."""
        return paper_year is not None and 0 < paper_year <= (self.last_year or self.to_year)

    def window_warning(self, focal_years: Iterable[int | None]) -> str | None:
        end, early = self.last_year or self.to_year, sum(map(self.overlaps, focal_years))
        if not early:
            return None
        runs, advice = "runs to", "Set an earlier to_year."
        if not self.last_year:
            runs, advice = "has no years and is taken to run to", "If it ends earlier, set to_year."
        return (
            f"The coauthorship graph {runs} {end}, and {early} of the papers appeared by then. It "
            "may hold collaborations that came after they cited, so those papers get no "
            f"distances. {advice}"
        )


class GraphBuilder:
    def __init__(self) -> None:
        self._positions: dict[str, int] = {}
        self._pairs = array("q")  # two positions in one number
        self.last_year: int | None = None

    def add_team(self, author_ids: Iterable[str | None], year: int | None = None) -> None:
        """Join all the known authors of one work. An author alone is a node without edges."""
        positions = self._positions
        team = sorted({positions.setdefault(i, len(positions)) for i in author_ids if i})
        self._pairs.extend([low << 32 | high for low, high in combinations(team, 2)])
        if year:
            self.last_year = max(year, self.last_year or year)

    def build(self) -> CoauthorGraph:
        pairs = np.unique(np.frombuffer(self._pairs, dtype=np.int64))
        edges = np.empty((len(pairs), 2), dtype=np.int32)
        edges[:, 0], edges[:, 1] = pairs >> 32, pairs & 0xFFFFFFFF
        return CoauthorGraph(list(self._positions), edges)
