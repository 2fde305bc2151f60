"""Kills a run at random moments in every stage, while a third of its calls fail."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from signal import SIGKILL

from benchmarks.figures import Figure
from tests.faults.chaos import chaos_in
from tests.faults.searching import holding
from tests.faults.services import PLANTED
from tests.faults.watched_run import Stage
from tests.harness import query

# Most fall where money is spent.
KILLS = {
    Stage.PREPARING: 60,
    Stage.CALLING: 100,
    Stage.BUILDING: 20,
    Stage.PUBLISHING: 8,
    Stage.REPORTING: 12,
}


def measure(seed: int = 0) -> Iterator[Figure]:
    kills = [(stage, SIGKILL) for stage, count in KILLS.items() for _ in range(count)]
    with tempfile.TemporaryDirectory() as folder, chaos_in(Path(folder), kills, seed) as chaos:
        yield Figure("Kills", chaos.killed_in.total(), "", at_least=len(kills))
        for stage in KILLS:
            yield Figure(
                f"Kills while {stage.name.lower()}", chaos.killed_in[stage], "", at_least=1
            )
        yield Figure("Requests to the model", len(chaos.services.provider.requests), "")
        yield Figure("Of them in flight at a kill", sum(chaos.unrecorded), "")
        yield Figure("Recorded answers lost", chaos.lost(), "", at_most=0)
        yield Figure("Recorded answers bought twice", chaos.bought_twice(), "", at_most=0)
        stops = query(chaos.study, "from fct_alerts where kind = 'stopped'")
        yield Figure("Models that stopped early", len(stops), "", at_most=0)

        calm, disturbed = (set(frame.to_csv().splitlines()[1:]) for frame in chaos.estimates())
        yield Figure("Estimates of the undisturbed run", len(calm), "", at_least=1)
        yield Figure("Estimates that differ in any digit", len(calm ^ disturbed), "", at_most=0)

        readings = chaos.readings.total()
        yield Figure("Readings of the warehouse", readings, "")
        yield Figure("Of them failed or partial", readings - chaos.readings["whole"], "", at_most=0)
        leaks = [path for path in holding(PLANTED, chaos.folder) if path.name != "study.toml"]
        yield Figure("Files that hold an echoed secret", len(leaks), "", at_most=0)
