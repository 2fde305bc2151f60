"""Time and memory of a masked-citation audit at the published size: 6 models and 2 judges.

Run from the repository's root: python -m benchmarks.masked_rebuild FOLDER [--slots 64000]
The answers are simulated once and kept in FOLDER. That happens in another process, so the
rebuild's memory is its own.
"""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from citeaudit.core.masked.synthetic import SLOTS_PER_PAPER
from citeaudit.core.study.location import Outputs
from citeaudit.flows.publishing import publish
from citeaudit.warehouse.lock import exclusive
from tests.harness import collect, query, write_study

MODELS, JUDGES = 6, 2


def study(slots: int) -> str:
    writers = [
        f'{{name = "writer{n}", provider = "simulated", options = {{writing = '
        f"{{warming = {n / 10}, popularity = {n / 10}, invented_rate = {n / 10}}}}}}}"
        for n in range(MODELS)
    ]
    judges = [
        f'{{name = "judge{n}", role = "judge", provider = "simulated", '
        "options = {error_rate = 0.1}}"
        for n in range(JUDGES)
    ]
    return (
        f"models = [{', '.join(writers + judges)}]\n"
        f"[masked]\nsimulated_papers = {-(-slots // SLOTS_PER_PAPER)}\ncutoff_year = 2024\n"
    )


def timed(step: Callable[[], Any]) -> Any:
    started, cpu = time.perf_counter(), time.process_time()
    result = step()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{step.__name__}: {time.perf_counter() - started:.1f} s, "
        f"{time.process_time() - cpu:.1f} CPU s, peak so far {peak_mb:,.0f} MB",
        flush=True,
    )
    return result


def simulate(folder: Path) -> None:
    def collection() -> None:
        collect(folder, audit_id="benchmark")

    timed(collection)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--slots", type=int, default=64_000)
    arguments = parser.parse_args()
    folder = write_study(arguments.folder, study(arguments.slots))
    process = multiprocessing.Process(target=simulate, args=[folder])
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)

    def rebuild() -> None:
        with exclusive(Outputs(folder)) as scratch:
            publish(Outputs(folder), scratch, reuse=False, perform=timed)

    timed(rebuild)
    for mart in ("fct_calls", "fct_cited_works", "fct_estimates"):
        print(f"{mart}: {query(folder, f'select count(*) from {mart}').iloc[0, 0]:,} rows")


if __name__ == "__main__":
    main()
