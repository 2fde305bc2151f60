"""Hands the estimators columns of one build's marts."""

from collections.abc import Sequence

import pandas as pd
from duckdb import DuckDBPyConnection

from citeaudit.warehouse.publishing import quoted


class DuckMarts:
    """Of a mart that holds both sets of pools, it shows one."""

    def __init__(self, db: DuckDBPyConnection, pool_set: str = "anchor") -> None:
        self._db, self._pool_set = db, pool_set

    def read(self, mart: str, columns: Sequence[str], arm: str | None = None) -> pd.DataFrame:
        """Rows come in one order every time, so that sums agree to the last digit."""
        names = ", ".join(f'"{column}"' for column in columns)
        where = f"where arm = {quoted(arm)}" if arm else "where true"
        if "pool_set" in self._db.table(f"marts.{mart}").columns:
            where += f" and coalesce(pool_set, 'anchor') = {quoted(self._pool_set)}"
        table = self._db.sql(f"select {names} from marts.{mart} {where} order by all")
        frame = table.to_arrow_table().to_pandas(strings_to_categorical=True)
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.reorder_categories(
                frame[name].cat.categories.sort_values()
            )
        return frame
