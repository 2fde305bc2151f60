"""Runs the speed benchmarks, or those named, and exits with 1 if one misses its aim."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.figures import report

NAMES = (
    "small_audit",
    "commands",
    "collecting",
    "rebuild",
    "masked_rebuild",
    "corpus_files",
    "upgrade",
    "tenfold",
    "rate_limits",
    "slow_model",
    "bootstrap",
    "distances",
    "chaos",
    "operating",
    "unattended",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark '{min(unknown)}'")
    missed = 0
    for name in names:
        # A command's peak memory counts that of the process which started it, so each starts anew.
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            missed += fresh.submit(report, name).result()
    raise SystemExit(1 if missed else 0)


if __name__ == "__main__":
    main()
