"""How estimators get their data."""

from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

import pandas as pd

POOLED = "pooled"


class Marts(Protocol):
    """The marts of one audit."""

    def read(self, mart: str, columns: Sequence[str], arm: str | None = None) -> pd.DataFrame:
        """These columns, in any row order, for one arm if it is named. Text may be categorical."""


def parents(marts: Marts) -> dict[str, str]:
    """Each variant's parent, in order of the variant's name."""
    models = marts.read("dim_models", ["model_name", "variant_of"])
    models = models[models["variant_of"].isin(list(models["model_name"]))].astype(str)
    return dict(sorted(zip(models["model_name"], models["variant_of"], strict=True)))


def unpooled(marts: Marts) -> set[str]:
    """The models that count in no pooled row, such as variants and local rankers."""
    models = marts.read("dim_models", ["model_name", "is_pooled"])
    return set(models.loc[~models["is_pooled"].astype(bool), "model_name"])


def by_model(
    frame: pd.DataFrame, model_names: Sequence[str], apart: Collection[str] = ()
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each model's rows, even if it has none, and then as `pooled` all but those kept `apart`."""
    for name in model_names:
        yield name, frame[frame["model_name"] == name]
    yield POOLED, frame[~frame["model_name"].isin(apart)]
