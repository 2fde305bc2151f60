"""How the headline tests would fare on few papers, if no verdict were withheld.

Usage: python -m benchmarks.calibration.sizes [--runs 500]
"""

import argparse

import pandas as pd

from benchmarks.calibration import suites
from benchmarks.calibration.worlds import World, simulate
from citeaudit.models.results import ALPHA

SIZES = (6, 10, 15, 20, 30)


def errors(world: World, runs: int) -> dict[str, float]:
    """Percentages, in a world where nothing is planted."""
    rows = simulate(world, runs).query("is_headline and is_null")
    tests, by_run = rows.groupby(["analysis", "outcome", "term"]), rows.groupby("run")["p_value"]
    return {
        "worst test rejects": 100 * tests["p_value"].agg(lambda p: (p < ALPHA).mean()).max(),
        "worst interval covers": 100 * tests["covers"].mean().min(),
        "reports with a finding": 100 * (by_run.min() * by_run.size() < ALPHA).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND")
    parser.add_argument("--runs", type=int, default=500)
    arguments = parser.parse_args()
    for kind in arguments.kinds or suites():
        worlds = {size: suites()[kind].hard_world(size) for size in SIZES}
        table = pd.DataFrame({size: errors(each, arguments.runs) for size, each in worlds.items()})
        print(f"{kind}, by number of papers\n{table.round(1)}", flush=True)


if __name__ == "__main__":
    main()
