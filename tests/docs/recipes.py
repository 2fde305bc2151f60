"""Runs the code of docs/recipes.md on a built study, and sets its numbers beside the marts'."""

import re
import warnings
from contextlib import chdir

import numpy as np

from tests.docs.pages import PAGES, blocks

PAGE = "docs/recipes.md"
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


def listed():
    """The analyses in the page's table, each with its specifications."""
    cells = re.findall(r"^\| (`.+?) \| (`.+?) \| `", PAGES[PAGE], re.MULTILINE)
    return {
        (analysis, specification)
        for row in cells
        for analysis in re.findall(r"`(\w+)`", row[0])
        for specification in re.findall(r"`(\w+)`", row[1])
    }


def assert_reproduced(folder, library="statsmodels", pool_set="anchor", only=None):
    """Of every row that has an estimate, or of those that the query `only` keeps."""
    choices, *recipes, comparison = blocks(PAGE, "python")
    assert "citeaudit" not in "".join(recipes)
    names = {}
    with chdir(folder), warnings.catch_warnings(action="ignore"):
        exec(choices, names)
        names |= {"LIBRARY": library, "POOL_SET": pool_set}
        exec("\n".join(recipes), names)
        with names["db"]:
            rows = names["mart"]("fct_estimates")
            assert set(zip(rows.analysis, rows.specification, strict=True)) <= listed()
            assert {analysis for analysis, _ in listed()} == names["RECIPES"].keys()
            if only:
                rows.drop(rows.index.difference(rows.query(only).index), inplace=True)
            exec(comparison, names)
            conditions = names["mart"]("dim_conditions").condition
    ours = names["ours"]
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
    return names["ours"]
