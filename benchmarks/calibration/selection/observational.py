"""Worlds for what the study does not vary: a model that cares for citation counts alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from benchmarks.calibration.worlds import SETTINGS, World
from benchmarks.simulation import MemoryMarts, dim_models, top
from citeaudit.models.marts import POOLED
from citeaudit.models.multiplicity import Record
from citeaudit.models.selection.candidates import MEASURES, RANKERS, TEAMS
from citeaudit.models.selection.observational import observational
from citeaudit.seeds.tables import RECORDED_REGIONS

SIZE, CHOOSE, CALLS = 30, 10, 12
_FAME = 0.3  # utility per standard deviation of log citations


@dataclass(frozen=True)
class Corpus:
    pools: int = 60
    group_share: float = 0.08  # of the candidates, for each region, team and language
    cross_field_penalty: float = 0  # in utility


def marts(
    generator: np.random.Generator, corpus: Corpus, noise: np.random.Generator | None = None
) -> MemoryMarts:
    """Other fields and each recorded group are less cited, which the controls must allow for."""
    pool, count = np.arange(corpus.pools).repeat(SIZE), corpus.pools * SIZE
    unrelated = (
        *MEASURES,
        "age_years",
        "log_authors",
        "log_words",
        "title_words",
        "abstract_words",
    )
    panel = {name: generator.normal(size=count) for name in unrelated}
    panel["similarity_sd"] = panel["similarity"]
    for prefix in ("", "second_"):
        panel[f"{prefix}context_count"] = generator.geometric(0.4, count)
        panel[f"{prefix}is_influential"] = generator.random(count) < 0.1
    # Groups gather in some pools, as they do in real bibliographies.
    share = corpus.group_share * generator.gamma(2, 0.5, corpus.pools)[pool]
    groups = {name: generator.random(count) < share for name in (*TEAMS, "non_english")}
    groups["is_cross_field"] = generator.random(count) < generator.beta(2, 3, corpus.pools)[pool]
    region = np.minimum(generator.random(count) // share, len(RECORDED_REGIONS)).astype(int)
    fame = generator.normal(size=count) - 0.5 * (
        sum(groups.values()) + (region < len(RECORDED_REGIONS))
    )
    merit = generator.normal(size=count) + _FAME * fame
    merit -= corpus.cross_field_penalty * groups["is_cross_field"]
    utility = (noise or generator).normal(merit, 0.39, (CALLS, count)).reshape(-1, SIZE)
    chosen = top(utility, CHOOSE).reshape(CALLS, corpus.pools, SIZE)
    labels = {"focal_id": pool.astype(str), "oecd_field": np.where(pool % 2, "one", "other")}
    frame = (
        pd.DataFrame(panel | groups | labels)
        .assign(
            model_name=POOLED,
            candidate_id=range(count),
            recorded_region=np.array([*RECORDED_REGIONS, "united_states"])[region],
            language_group=np.where(groups["non_english"], "non_english", "english"),
            log_citations=fame,
            selection_rate=chosen.mean(axis=0).ravel(),
            is_never_selected=~chosen.any(axis=0).ravel(),
        )
        .astype({"focal_id": "category"})
    )
    compared = ["attribute", "focal_id", "is_same", "first_taken_on", "second_taken_on"]
    return MemoryMarts(
        {
            "fct_candidate_panel": frame,
            "fct_pool_candidates": frame,
            "fct_selected_lists": _lists(frame, chosen[0]),
            "fct_snapshot_comparison": pd.DataFrame(columns=compared),
            "dim_models": dim_models([]),
            "dim_audits": pd.DataFrame({"pool_size": [SIZE], "choose": CHOOSE}),
        }
    )


def _lists(panel: pd.DataFrame, chosen: np.ndarray) -> pd.DataFrame:
    """One answer in each pool."""
    scores = {name: panel[name].to_numpy().reshape(chosen.shape) for name in RANKERS}
    shared = {f"shared_with_{n}": (top(s, CHOOSE) & chosen).sum(axis=1) for n, s in scores.items()}
    correlations = np.diag(np.corrcoef(scores["similarity"], chosen), len(chosen))
    return panel[::SIZE][["focal_id", "oecd_field"]].assign(
        call_id=range(len(chosen)),
        presentation_id=range(len(chosen)),
        chosen_positions=[1 + np.flatnonzero(each) for each in chosen],
        chosen_is_cross_field=list(
            panel["is_cross_field"].to_numpy()[chosen.ravel()].reshape(-1, CHOOSE)
        ),
        arm="region",
        model_name="model",
        similarity_correlation=correlations,
        **shared,
    )


def _world(name: str, corpus: Corpus, **aims: object) -> World:
    def truth(row: Record) -> float | None:
        is_planted = corpus.cross_field_penalty and row["term"] == "cross_field"
        if row["p_value"] is None or (is_planted and row["outcome"] == "never_selected"):
            return None
        if is_planted and row["outcome"] == "selection_rate":
            # The slope of the chance of standing in the top third, at the mean.
            spread = np.sqrt(1 + 0.39**2 + _FAME**2 * 1.2)
            below, above = (
                ndtr(-0.43 + side * corpus.cross_field_penalty / spread) for side in (-0.6, 0.4)
            )
            return 100 * float(below - above)
        return row["null_value"]

    return World(
        name=name,
        audit=lambda generator: observational(marts(generator, corpus), SETTINGS),
        truth=truth,
        quick_runs=2,
        **aims,
    )


WORLDS = (
    _world("confounded-by-fame", Corpus(), runs=200),
    _world("rare-groups", Corpus(group_share=0.018), runs=200),
    _world("other-fields-penalised", Corpus(cross_field_penalty=0.2), runs=100),
)
