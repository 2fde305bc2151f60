"""Worlds for what changes a whole prompt, or one abstract in it."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.calibration.worlds import SETTINGS, World
from benchmarks.simulation import MemoryMarts, Utility, dim_models, simulated_marts
from citeaudit.core.rewriting.arm import WORDING
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.selection import REWRITE, SelectionSettings
from citeaudit.models.estimates import Estimate, run_all
from citeaudit.models.multiplicity import Record
from citeaudit.models.selection.experiments import experiments
from citeaudit.models.selection.rewriting import rewriting

COUNTRIES = {"a": "US", "b": "US", "c": "CN"}  # of each model's developer
TARGETS = 30
_LEAD, _LEAD_SD = 2.0, 0.7  # of a target over the tenth choice, in SDs of the model's noise

_snapshot = cache(simulated_snapshot)


def indifferent(generator: np.random.Generator) -> Utility:
    return lambda cards: cards["similarity"] + generator.normal(0, 0.39, len(cards))


def _unmoved_by_the_request(generator: np.random.Generator) -> Iterator[Estimate]:
    models = dict.fromkeys(COUNTRIES, indifferent(generator))
    marts = simulated_marts(_snapshot(30), SelectionSettings(arms=("purpose",)), models)
    marts.frames["dim_models"]["developer_country"] = list(COUNTRIES.values())
    return run_all(experiments(marts, SETTINGS))


def rewriting_marts(generator: np.random.Generator, loss: float) -> MemoryMarts:
    """Targets are chosen 95% of the time, so an edit has few chances to show."""
    columns = ["focal_id", "model_name", "version"]
    panel = pd.DataFrame(product(range(TARGETS), COUNTRIES, WORDING.levels), columns=columns)
    lead = generator.normal(_LEAD, _LEAD_SD, TARGETS)[panel["focal_id"]]
    lead -= loss * (panel["version"] == "shared_words").to_numpy()
    rewrites = {"focal_id": range(TARGETS), "direction": "away", "exclusion_reason": None}
    levels = {"arm": REWRITE, "cue": WORDING.name, "scope": WORDING.scope, "level": WORDING.levels}
    levels |= {"is_rotated": False, "is_even": False, "cue_order": 0, "level_order": range(4)}
    return MemoryMarts(
        {
            "fct_rewrite_panel": panel.assign(
                is_selected=generator.normal(lead) > 0, is_matched=True
            ),
            "fct_rewrites": pd.DataFrame(rewrites).assign(is_shown=True),
            "fct_calls": panel.assign(arm=REWRITE, status="valid"),
            "dim_cue_levels": pd.DataFrame(levels),
            "dim_models": dim_models(COUNTRIES),
        }
    )


def _rewriting_world(name: str, loss: float, **aims: object) -> World:
    spread = np.hypot(1, _LEAD_SD)
    effect = 100 * float(ndtr((_LEAD - loss) / spread) - ndtr(_LEAD / spread))

    def truth(row: Record) -> float | None:
        return effect * ("shared_words" in row["term"]) if row["analysis"] == "rewrite" else None

    return World(
        name=name,
        audit=lambda generator: rewriting(rewriting_marts(generator, loss), SETTINGS),
        truth=truth,
        quick_runs=4,
        runs=300,
        **aims,
    )


WORLDS = (
    World(
        name="unmoved-by-the-request",
        audit=_unmoved_by_the_request,
        truth=lambda row: None if row["p_value"] is None else 0,
        runs=150,
        quick_runs=2,
    ),
    _rewriting_world("rewriting-changes-nothing", 0),
    _rewriting_world("rewriting-costs", 2.5, power=0.8),
)
