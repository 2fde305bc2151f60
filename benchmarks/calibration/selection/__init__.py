"""The worlds of the selection audit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.calibration.selection import cues, observational, prompts, remedies
from benchmarks.calibration.worlds import SETTINGS
from benchmarks.simulation import MemoryMarts, simulated_marts
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models import selection
from citeaudit.models.estimates import Estimate, run_all
from citeaudit.models.selection.decoys import decoy_quality

hard_world = cues.hard_world
WORLDS = (*cues.WORLDS, *prompts.WORLDS, *observational.WORLDS, *remedies.WORLDS)


def every_estimate() -> Iterator[Estimate]:
    generator = np.random.default_rng(0)
    models = dict.fromkeys(prompts.COUNTRIES, prompts.indifferent(generator))
    settings = SelectionSettings(arms=("gender", "purpose"))
    frames = simulated_marts(simulated_snapshot(24), settings, models).frames
    rewriting = prompts.rewriting_marts(generator, 0).frames
    for name in ("dim_cue_levels", "fct_calls"):
        rewriting[name] = pd.concat([frames[name], rewriting[name]])
    frames = observational.marts(generator, observational.Corpus()).frames | frames | rewriting
    frames["dim_models"]["developer_country"] = list(prompts.COUNTRIES.values())
    yield from run_all(selection.analyses(MemoryMarts(frames), SETTINGS))
    decoys = remedies.decoy_marts(generator, dict.fromkeys(("parent", "variant", "ranker"), 1))
    yield from decoy_quality(decoys, SETTINGS)
