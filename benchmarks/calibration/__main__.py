"""Audits simulated worlds many times, and exits with 1 if an estimator misses an aim."""

import argparse
import time

from benchmarks.calibration import suites
from benchmarks.calibration.scores import by_test, figures
from benchmarks.calibration.worlds import simulate

_ENOUGH_RUNS = 500  # to tell 5% from 7%; with fewer, the aims allow for chance


def main() -> None:
    worlds = {f"{kind}/{w.name}": w for kind, suite in suites().items() for w in suite.WORLDS}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"begins {', '.join(worlds)}")
    parser.add_argument("--runs", type=int, help="instead of each world's own number")
    parser.add_argument("--tests", action="store_true", help="also print a line for each test")
    arguments = parser.parse_args()
    chosen = [name for name in worlds if name.startswith(tuple(arguments.names) or "")]
    if not chosen:
        parser.error("no world has such a name")
    missed = 0
    for name in chosen:
        runs, start = arguments.runs or worlds[name].runs, time.process_time()
        scored = simulate(worlds[name], runs)
        print(f"{name}: {runs:,} simulated audits in {time.process_time() - start:.0f} s of CPU")
        if arguments.tests:
            print(by_test(scored).round(2).reset_index().to_string(index=False))
        for figure in figures(worlds[name], scored, runs < _ENOUGH_RUNS):
            print(f"  {figure}", flush=True)
            missed += figure.is_missed
    raise SystemExit(1 if missed else 0)


if __name__ == "__main__":
    main()
