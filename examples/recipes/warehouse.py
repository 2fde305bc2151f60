"""Reads one audit's marts, and keeps the list of recipes."""

import json
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd

from .choices import AUDIT, POOL_SET, STUDY

db = duckdb.connect()
path = str(Path(STUDY, "warehouse.duckdb")).replace("'", "''")
db.execute(f"attach '{path}' as warehouse (read_only); use warehouse.marts")
(LATEST,) = db.execute("select arg_max(audit_id, created_at) from dim_audits").fetchone()
RECIPES = {}


@cache
def mart(name, **equal_to):
    """The audit's rows in this set of pools. A value of `all` filters nothing."""
    tests = {key: value for key, value in equal_to.items() if value not in ("all", "pooled")}
    tests |= {"audit_id": AUDIT or LATEST}
    if "pool_set" in db.table(name).columns:
        tests["coalesce(pool_set, 'anchor')"] = POOL_SET
    where = " and ".join(f"{key} = ?" for key in tests)
    if equal_to.get("model_name") == "pooled":
        pooled = "select (audit_id, model_name) from dim_models where is_pooled"
        where += f" and (audit_id, model_name) in ({pooled})"
    return db.execute(f"from {name} where {where}", list(tests.values())).df()


def recipe(*analyses):
    def register(function):
        RECIPES.update(dict.fromkeys(analyses, function))
        return function

    return register


def reproduce(row):
    """Recipes work in shares, and this turns them into points. A statistic has no error."""
    compute = RECIPES[row.analysis]
    with np.errstate(divide="ignore", invalid="ignore"):
        estimate, error = compute(row)
    factor = 100 if row.unit.startswith(("pp", "percent")) else 1
    return factor * estimate, factor * error


def numbers(values):
    return np.asarray(pd.Series(values).astype(float))


def codes(*columns):
    """Numbers the distinct combinations of the columns, in their sorted order."""
    each = [pd.factorize(column, sort=True, use_na_sentinel=False)[0] for column in columns]
    return pd.factorize(
        np.ravel_multi_index(each, [c.max(initial=0) + 1 for c in each]), sort=True
    )[0]


def group_means(values, groups):
    return np.bincount(groups, values)[groups] / np.bincount(groups)[groups]


audit = mart("dim_audits").iloc[0]
settings = SimpleNamespace(**json.loads(audit["settings"])["analysis"])
PARENT = mart("dim_models").set_index("model_name").variant_of
POOLED = set(mart("dim_models", is_pooled=True).model_name)


def parent_of(row):
    return PARENT[row.model_name] if row.analysis == "remedy" else None
