"""Processor time of the cluster bootstrap, and of all experimental analyses of an audit.

Usage: python -m benchmarks.bootstrap [--pools 396 792]
"""

import argparse
import time

import numpy as np
import pandas as pd

from benchmarks.simulation import simulated_marts
from citeaudit.core.selection.arms import BUILT_IN_ARMS
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.estimates import to_frame
from citeaudit.models.selection.experiments import experiments
from citeaudit.models.selection.invalid_answers import invalid_answers

SETTINGS = AnalysisSettings()


def measure(pools: int) -> str:
    generator = np.random.default_rng(0)

    def utility(cards: pd.DataFrame) -> pd.Series:
        noisy = cards["similarity"] + generator.normal(0, 0.4, len(cards))
        return noisy.where(generator.random(len(cards)) > 0.001)  # 3% of answers are invalid

    arms, models = SelectionSettings(arms=BUILT_IN_ARMS), dict.fromkeys("abcdef", utility)
    marts = simulated_marts(simulated_snapshot(pools), arms, models)
    panel = marts.read("fct_selection_panel", ["is_selected", "focal_id"], "region")

    start = time.process_time()
    bootstrap_mean(panel["is_selected"], panel["focal_id"], SETTINGS)
    middle = time.process_time()
    table = to_frame([*experiments(marts, SETTINGS), *invalid_answers(marts, SETTINGS)], SETTINGS)
    return (
        f"{pools} simulated pools: {SETTINGS.draws} draws of a mean of {len(panel):,} rows "
        f"in {middle - start:.2f} s; {len(table):,} estimates for {len(models)} models and "
        f"{len(BUILT_IN_ARMS)} arms in {time.process_time() - middle:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pools", type=int, nargs="+", default=[396, 792])
    for pools in parser.parse_args().pools:
        print(measure(pools), flush=True)


if __name__ == "__main__":
    main()
