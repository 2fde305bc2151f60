"""A mart's columns as the arrays that estimators work on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

UNKNOWN = -1


def as_floats(column: pd.Series) -> Floats:
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))


def places(values: pd.Series, among: Sequence[str] | pd.Index) -> Codes:
    """Where each value stands in `among`, or UNKNOWN. Each distinct text is looked up once."""
    own, distinct = pd.factorize(values)
    found = pd.Index(among, dtype=object).get_indexer(np.asarray(distinct, dtype=object))
    return np.asarray(np.append(found, UNKNOWN)[own])


def indicators(values: pd.Series, levels: Sequence[str]) -> pd.DataFrame:
    """A 0/1 column for each level, missing where the value is. Leave out the base level."""
    unknown = np.where(values.isna(), np.nan, 0.0)
    columns = {level: values.isin([level]).to_numpy() + unknown for level in levels}
    return pd.DataFrame(columns, index=values.index)
