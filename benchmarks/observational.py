"""CPU time of the text features and the observational estimators, at the published study's size.

Features are timed on texts with a natural spread of word frequencies. Estimators are timed on the
marts of a small simulated study, copied until they hold 396 pools.
"""

import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import duckdb
import numpy as np

from citeaudit.core.corpus import Work
from citeaudit.core.extras import Extras
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.flows.building import Build
from citeaudit.models.selection.ensembles import ensembles
from citeaudit.models.selection.observational import observational
from citeaudit.warehouse import feature_tables
from citeaudit.warehouse.marts import DuckMarts
from tests.harness import collect, write_study

POOLS, SMALL, MODELS = 396, 18, 6
STUDY = f"[corpus]\nsimulated = true\nfocal_per_field = {SMALL // 6}\n[selection]\n" + "".join(
    f'[[models]]\nname = "m{number}"\nprovider = "simulated"\n' for number in range(MODELS)
)
COPIED = {  # the ids that each copy changes
    "fct_candidate_panel": ["focal_id"],
    "fct_pool_candidates": ["focal_id"],
    "fct_snapshot_comparison": ["focal_id"],
    "fct_selected_lists": ["focal_id", "presentation_id", "call_id"],
}


def timed(name: str, rows: Callable[[], Iterable[object]]) -> None:
    started = time.process_time()
    count = sum(1 for _ in rows())
    print(f"{name}: {count:,} rows in {time.process_time() - started:.1f} CPU-seconds")


def time_features() -> None:
    generator = np.random.default_rng(0)

    def text(words: int) -> str:
        return " ".join(f"w{rank}" for rank in generator.zipf(1.2, words) % 50_000)

    pools = {f"F{pool}": [f"C{pool}-{place}" for place in range(30)] for pool in range(POOLS)}
    ids = sorted(set(pools).union(*pools.values()))
    works = {each: Work(work_id=each, title=text(12), abstract=text(180)) for each in ids}
    timed("features", lambda: feature_tables.rows(works, pools, Extras())["pool_features"])


def time_estimators(folder: Path) -> None:
    build = Build(collect(write_study(folder, STUDY)).audit, folder)
    build.load()
    build.build_panels()
    with duckdb.connect(build.path) as db:
        for mart, ids in COPIED.items():
            renamed = ", ".join(f"{name} || '-' || copy as {name}" for name in ids)
            db.execute(
                f"create or replace table marts.{mart} as select small.* replace ({renamed}) "
                f"from marts.{mart} as small, range({POOLS // SMALL}) as copies (copy)"
            )
        for analysis in (observational, ensembles):
            timed(analysis.__name__, partial(analysis, DuckMarts(db), AnalysisSettings()))


def main() -> None:
    time_features()
    with tempfile.TemporaryDirectory() as folder:
        time_estimators(Path(folder))


if __name__ == "__main__":
    main()
