"""The cluster bootstrap of a selection rate, against resampling the frame with pandas."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.figures import Figure
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap_mean

POOLS, ROWS_PER_POOL, DRAWS = 396, 900, 5000
PANDAS_DRAWS = 500  # each takes as long as the last, so the time is scaled up


def measure() -> Iterator[Figure]:
    generator = np.random.default_rng(0)
    rates = generator.uniform(0.2, 0.5, POOLS).repeat(ROWS_PER_POOL)
    panel = pd.DataFrame(
        {
            "focal_id": np.repeat([f"W{pool}" for pool in range(POOLS)], ROWS_PER_POOL),
            "is_selected": generator.random(len(rates)) < rates,
        }
    )
    started = time.perf_counter()
    ours = bootstrap_mean(panel["is_selected"], panel["focal_id"], AnalysisSettings(draws=DRAWS))
    middle = time.perf_counter()
    pools = [rows for _, rows in panel.groupby("focal_id")]
    draws = [
        pd.concat([pools[pick] for pick in generator.integers(POOLS, size=POOLS)])[
            "is_selected"
        ].mean()
        for _ in range(PANDAS_DRAWS)
    ]
    seconds = middle - started
    pandas_seconds = (time.perf_counter() - middle) * DRAWS / PANDAS_DRAWS
    yield Figure("ours", seconds, "s")
    yield Figure("pandas", pandas_seconds, "s")
    yield Figure("ours", pandas_seconds / seconds, "times as fast", at_least=100)
    ratio = ours.std_error / np.std(draws, ddof=1)
    yield Figure("our standard error over pandas's", ratio, "", at_least=0.9, at_most=1.1)
