"""Runs examples/recipes on a built study, and sets their numbers beside the marts'."""

import sys
import warnings
from importlib import import_module

import numpy as np

KEY = [
    "analysis",
    "specification",
    "arm",
    "model_name",
    "judge_name",
    "outcome",
    "subgroup",
    "term",
]


def recipes_for(**chosen):
    """They read their warehouse as they are imported, so each study imports them anew."""
    for name in [name for name in sys.modules if name.startswith("examples.recipes")]:
        del sys.modules[name]
    vars(import_module("examples.recipes.choices")).update(chosen)
    return import_module("examples.recipes.warehouse"), import_module("examples.recipes.compare")


def assert_reproduced(folder, library="statsmodels", pool_set="anchor", only=None):
    """Of every row that has an estimate, or of those that the query `only` keeps."""
    warehouse, compare = recipes_for(STUDY=folder, LIBRARY=library, POOL_SET=pool_set)
    with warehouse.db, warnings.catch_warnings(action="ignore"):
        rows = warehouse.mart("fct_estimates")
        for analysis, specification in set(zip(rows.analysis, rows.specification, strict=True)):
            definition = warehouse.RECIPES[analysis].__doc__
            assert specification == "main" or f"`{specification}`" in definition, analysis
        ours = every_row = compare.recomputed(rows.query(only) if only else rows)
        conditions = warehouse.mart("dim_conditions").condition
    published, again = ours[["estimate", "std_error"]], ours[["again", "error_again"]]
    is_same = np.isclose(again, published, rtol=1e-6, atol=1e-8, equal_nan=True).all(axis=1)
    assert len(ours) > 0
    assert is_same.all(), ours.loc[~is_same, [*KEY, *published, *again]].to_string(max_rows=30)
    # Limits are whole numbers, and the selection audit widens no interval that has a width.
    ours = ours[ours.std_error > 0]
    may_widen = ours.unit.isin(["share", "pp", "percent"]) & ours.arm.isin([*conditions, "main"])
    for end, sign in (("low", -1), ("high", 1)):
        wider = sign * (ours[f"ci_{end}"] - ours[f"{end}_again"]) / ours.std_error
        is_right = (wider.abs() < 1e-5) | (ours[f"ci_{end}"] % 1 == 0) | (may_widen & (wider > 0))
        assert is_right.all(), ours.loc[~is_right, KEY].to_string(max_rows=30)
    return every_row
