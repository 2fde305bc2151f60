"""What a kind of audit tells drift about the figures that it counts in `fct_watched_counts`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import pandas as pd
from duckdb import DuckDBPyConnection

from citeaudit.models.drift.changes import Figure
from citeaudit.models.drift.paired import Counts
from citeaudit.warehouse.history import Side
from citeaudit.warehouse.paired_counts import Pair


class Figures:
    """`db` shows the marts of the audits that are compared."""

    names: ClassVar[Mapping[str, str]] = {}  # how each figure reads; see `Figure.named`

    def __init__(self, db: DuckDBPyConnection) -> None:
        self.db = db

    def is_finished(self, side: Side) -> bool:
        return side.is_finished

    def obstacle(self, pair: Pair, figure: str) -> str | None:
        """Why a change in this figure would not be the model's alone."""
        return None

    def noise_floor(self, pairs: Sequence[Pair], figure: str, counts: Counts) -> float | None:
        """The change within which merely asking again would stay."""
        return None

    def across(self, pairs: Sequence[Pair]) -> Iterable[tuple[Figure, pd.DataFrame]]:
        """Paired counts of the figures that only exist between audits, for one model or several."""
        return ()
