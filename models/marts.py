"""How estimators get their data."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import pandas as pd

POOLED = "pooled"


class Marts(Protocol):
    """The marts of one audit."""

    def read(self, mart: str, columns: Sequence[str], arm: str | None = None) -> pd.DataFrame:
        """These columns, in any row order, for one arm if it is named. Text may be categorical."""


def by_model(frame: pd.DataFrame, model_names: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each model's rows, even if it has none, and then all rows as `pooled`."""
    for name in model_names:
        yield name, frame[frame["model_name"] == name]
    yield POOLED, frame
