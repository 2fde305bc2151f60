"""A world whose truth is known, and its simulated audits."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from citeaudit.core.records import seed_from
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Estimate, to_records
from citeaudit.models.multiplicity import Record
from citeaudit.models.results import ALPHA

SETTINGS = AnalysisSettings(draws=400)

_KEPT = ("arm", "analysis", "specification", "outcome", "term", "model_name", "is_headline")
_SLACK = 1e-9  # for an interval that ends on the true value


@dataclass(frozen=True, kw_only=True)
class World:
    name: str
    # Draws one audit's data, and returns what the product's own estimators make of them.
    audit: Callable[[np.random.Generator], Iterable[Estimate]]
    # The true value of a row of `fct_estimates`, in the row's unit, or None to leave the row
    # unscored. A test with no `null_value` is true at zero when its hypothesis holds.
    truth: Callable[[Record], float | None]
    runs: int = 1000
    quick_runs: int = 10  # in the tests
    power: float | None = None  # the least share of its planted headline effects to be found
    is_powered: Callable[[Record], bool] = lambda _: True  # the effects to which `power` applies
    # For a world that no estimator can meet: words of the note that a wrong row must then carry.
    warning: str | None = None


def simulate(world: World, runs: int) -> pd.DataFrame:
    """A row for each scored estimate of each run. The first runs are the same for any `runs`."""
    generator = np.random.default_rng(seed_from(world.name))
    scored = []
    for run in range(runs):
        for record in to_records(world.audit(generator), SETTINGS):
            true = world.truth(record)
            if true is None and record["is_headline"]:
                raise ValueError(f"'{world.name}' gives no truth for the headline {record}")
            if true is not None and record["estimate"] is not None:
                scored.append({"run": run, **_scored(record, true, world)})
    return pd.DataFrame(scored)


def _scored(record: Record, true: float, world: World) -> Record:
    low, high, p_value, q_value = (record[k] for k in ("ci_low", "ci_high", "p_value", "q_value"))
    is_warned = world.warning is not None and world.warning in (record["note"] or "")
    is_null = p_value is not None and math.isclose(true, record["null_value"] or 0, abs_tol=_SLACK)
    is_stated = (record["verdict"] or "").startswith("different")
    covers = math.nan
    if record["ci_level"] == 0.95:
        covers = float(low - _SLACK <= true <= high + _SLACK)
    return {name: record[name] for name in _KEPT} | {
        "p_value": p_value,
        "error": record["estimate"] - true,
        "is_null": is_null,
        "is_planted": p_value is not None and not is_null,
        "is_powered": world.is_powered(record),
        "is_warned": is_warned,
        "rejects": q_value is not None and p_value < ALPHA,  # before any correction
        "is_finding": record["is_headline"] and is_stated,
        "covers": covers,
    }
