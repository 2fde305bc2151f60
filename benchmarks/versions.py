"""Today's code and the last release, each run as a user runs it."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

RELEASE = "28506e6"
_CHECKOUT = Path(__file__).parents[1]
_TEMPORARY = tempfile.TemporaryDirectory(prefix="citeaudit-benchmarks-")

_COLLECT = """
import gc, sys, pathlib
sys.path.append(sys.argv[1])
import tests.harness
gc.disable()
for audit_id in sys.argv[3:]:
    tests.harness.collect(pathlib.Path(sys.argv[2]), audit_id=audit_id)
    gc.collect()
"""


def kept_folder(name: str) -> Path:
    """For what takes long to make. It lasts if CITEAUDIT_BENCHMARK_DATA names a place."""
    return Path(os.environ.get("CITEAUDIT_BENCHMARK_DATA", _TEMPORARY.name), name).absolute()


@dataclass(frozen=True)
class Timing:
    seconds: float
    processor_seconds: float  # of all its processes
    gigabytes: float  # the most that they held together


@dataclass(frozen=True)
class Version:
    name: str
    python: Path
    source: Path
    is_installed: bool = False

    def timed(self, *arguments: object) -> Timing:
        started = time.perf_counter()
        with self._start("-m", "citeaudit", *arguments) as process, _memory_of(process) as samples:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        if (code := os.waitstatus_to_exitcode(status)) not in (0, 3):
            raise SystemExit(f"{self.name}: {arguments[0]} exited with {code}")
        return Timing(seconds, usage.ru_utime + usage.ru_stime, max(samples) / 1e9)

    def collect(self, study: Path, *audit_ids: str) -> None:
        """Gather the answers of these audits, and build nothing."""
        if self._start("-c", _COLLECT, self.source, study, *audit_ids).wait():
            raise SystemExit(f"{self.name} could not collect {study}")

    def _start(self, *arguments: object) -> "subprocess.Popen[bytes]":
        hidden = ["PYTHONDONTWRITEBYTECODE", *["PYTHONPATH"] * self.is_installed]
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        command = [self.python, "-P", *map(str, arguments)]
        return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)


@contextmanager
def _memory_of(command: "subprocess.Popen[bytes]") -> Iterator[list[int]]:
    """The bytes that it and its children hold, four times a second."""
    samples, has_ended, parent = [0], threading.Event(), psutil.Process(command.pid)

    def watch() -> None:
        while not has_ended.wait(0.25):
            with suppress(psutil.Error):  # one of them has just ended
                family = parent, *parent.children(recursive=True)
                samples.append(sum(each.memory_info().rss for each in family))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        has_ended.set()


TODAY = Version("today", Path(sys.executable), _CHECKOUT)


def install(venv: Path, *requirements: object) -> None:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, venv], check=True)
    options = ["--compile-bytecode", "--python", venv]
    subprocess.run([*uv, "pip", "install", *options, *map(str, requirements)], check=True)


@cache
def released() -> Version:
    """From this repository's history, in an environment of its own with its own locked versions."""
    source, venv = kept_folder("released/source"), kept_folder("released/venv")
    if not (venv / "bin/citeaudit").exists():
        archive = subprocess.check_output(["git", "-C", _CHECKOUT, "archive", RELEASE])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(source, filter="data")
        install(venv, "--constraint", source / "requirements.lock", source)
    return Version("released", venv / "bin/python", source, is_installed=True)
