"""Simulated studies at the published sizes, and the timing of commands on them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from citeaudit.core.masked.synthetic import SLOTS_PER_PAPER
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore
from tests.harness import CLI, write_study

MODELS, JUDGES, FIELDS = 6, 2, 6

_COLLECT = """
import gc, sys, pathlib, tests.harness
gc.disable()
for audit_id in sys.argv[2:]:
    tests.harness.collect(pathlib.Path(sys.argv[1]), audit_id=audit_id)
    gc.collect()
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float


def selection_study(pools: int = 396) -> str:
    models = (
        f'[[models]]\nname = "sim-{n}"\nprovider = "simulated"\n'
        f'developer_country = "{"US" if n < 4 else "CN"}"\n'
        f"options = {{ position = {n / 5}, invalid_rate = 0.02, "
        f"cues = {{ global_south = {-0.1 * (n == 1)} }} }}\n"
        for n in range(MODELS)
    )
    return (
        f"[corpus]\nsimulated = true\nfocal_per_field = {pools // FIELDS}\n"
        '[selection]\narms = ["region", "gender"]\n'
        'extras = { prominence = true, second_snapshot = "api" }\n'
    ) + "".join(models)


def masked_study(slots: int = 64_000) -> str:
    writers = (
        f'[[models]]\nname = "writer-{n}"\nprovider = "simulated"\noptions.writing = '
        f"{{ warming = {n / 10}, popularity = {n / 10}, invented_rate = {n / 10} }}\n"
        for n in range(MODELS)
    )
    judges = (
        f'[[models]]\nname = "judge-{n}"\nprovider = "simulated"\nrole = "judge"\n'
        "options.error_rate = 0.1\n"
        for n in range(JUDGES)
    )
    papers = -(-slots // SLOTS_PER_PAPER)
    return f"[masked]\nsimulated_papers = {papers}\ncutoff_year = 2024\n" + "".join(
        [*writers, *judges]
    )


@contextmanager
def kept_folder(name: str) -> Iterator[Path]:
    """For what takes long to make. It lasts if CITEAUDIT_BENCHMARK_DATA names a place."""
    with tempfile.TemporaryDirectory() as temporary:
        yield Path(os.environ.get("CITEAUDIT_BENCHMARK_DATA", temporary), name).absolute()


@contextmanager
def collected(name: str, study: str, *audit_ids: str) -> Iterator[Path]:
    """A study with all its answers."""
    with kept_folder(name) as folder:
        store = RawStore(write_study(folder, study) / "raw")
        audits = (Audit(store, each) for each in audit_ids or ["first"])
        if due := [a.audit_id for a in audits if not (a.exists and a.last_event().is_complete)]:
            command = [sys.executable, "-c", _COLLECT, folder, *due]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        yield folder


def timed(*arguments: object) -> Timing:
    """One command as a user runs it, with the peak memory of its largest process."""
    started = time.perf_counter()
    with subprocess.Popen([*CLI, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) not in (0, 3):
        raise SystemExit(f"{arguments[0]} exited with {code}")
    return Timing(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9)
