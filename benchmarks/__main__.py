"""Runs the speed benchmarks, or those named, and exits with 1 if one misses its aim."""

import argparse
import gc
from importlib import import_module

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
    gc.set_threshold(200_000, 20, 50)  # as the command does
    missed = 0
    for name in names:
        print(name, flush=True)
        for figure in import_module(f"benchmarks.{name}").measure():
            print(f"  {figure}", flush=True)
            missed += figure.is_missed
    raise SystemExit(1 if missed else 0)


if __name__ == "__main__":
    main()
