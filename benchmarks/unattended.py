"""Plays twelve months through `serve --once`, with one event in most of them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from tests.faults.year import Year, a_year_in

MONTHS = (
    Year.quiet_month,
    Year.a_release,
    Year.drift_in_one_subregion,
    Year.a_retirement,
    Year.a_model_refuses,
    Year.it_stops_refusing,
    Year.a_spent_budget_is_raised,
    Year.a_typo,
    Year.a_dead_webhook,
    Year.the_machine_is_down,
    Year.it_is_back,
    Year.quiet_month,
)


def measure() -> Iterator[Figure]:
    wrong = 0
    with tempfile.TemporaryDirectory() as folder, a_year_in(Path(folder), 5) as year:
        for number, month in enumerate(MONTHS):
            if number:
                year.turn()
            try:
                month(year)
            except AssertionError as error:
                print(f"{month.__name__}: {error}", flush=True)
                wrong += 1
    yield Figure("Ticks", year.ticks, "")
    yield Figure("Months with a wrong message, ping or check", wrong, "", at_most=0)
