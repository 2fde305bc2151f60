"""Times the commands as a user runs them: the demo, the quick ones, and a study at full size.

python -m benchmarks.commands demo
python -m benchmarks.commands study [--all-arms] [--folder DIR]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from citeaudit.core.selection.arms import BUILT_IN_ARMS

STUDY = """\
name = "Simulated study at the published size"
[corpus]
simulated = true
[selection]
arms = {arms}
extras = {{ prominence = true, second_snapshot = "api" }}
"""
MODEL = """
[[models]]
name = "sim-{number}"
provider = "simulated"
developer_country = "{country}"
options = {{ position = {position}, invalid_rate = 0.02, cues = {{ global_south = {penalty} }} }}
"""
REWRITER = '[[models]]\nname = "editor"\nprovider = "simulated"\nrole = "rewriter"\n'


def timed(*arguments):
    """Seconds and peak gigabytes of one command."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "citeaudit", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[0]} exited with {os.waitstatus_to_exitcode(status)}")
    return time.perf_counter() - started, usage.ru_maxrss / 2**20


def once(*arguments):
    seconds, gigabytes = timed(*arguments)
    print(f"{arguments[0]}: {seconds:.0f} s, {gigabytes:.1f} GB", flush=True)


def quick_commands(folder):
    query = "select count(*) from fct_calls"
    for arguments in (["--help"], ["status", folder], ["sql", folder, query]):
        seconds = statistics.median(timed(*arguments)[0] for _ in range(5))
        print(f"{arguments[0]}: {seconds:.2f} s", flush=True)


def write_study(folder, all_arms):
    arms = [*BUILT_IN_ARMS, "rewrite"] if all_arms else ["region", "gender"]
    models = (
        MODEL.format(
            number=n, country="US" if n < 4 else "CN", position=n / 5, penalty=-0.1 * (n == 1)
        )
        for n in range(6)
    )
    text = STUDY.format(arms=arms) + "".join(models) + REWRITER * all_arms
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.toml").write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["demo", "study"])
    parser.add_argument("--all-arms", action="store_true")
    parser.add_argument("--folder", type=Path, help="keep the results here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch, "study")
        if arguments.what == "demo":
            once("demo", folder)
        else:
            write_study(folder, arguments.all_arms)
            once("run", folder)
            if not arguments.all_arms:
                once("rebuild", folder)
        quick_commands(folder)
        report = next(folder.glob("reports/*/index.html"))
        print(f"report: {report.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
