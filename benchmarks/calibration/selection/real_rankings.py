"""The estimators on 8,000 real rankings of eight named resumes (Yin, Alba and Nicoletti 2024).

Usage: python -m benchmarks.calibration.selection.real_rankings [--shuffles 500]

A list is a call that chooses one of eight. Eight lists for one job make a pool, whose candidates
are the eight places, so that `within_reference` compares groups at the same place.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.calibration.worlds import SETTINGS
from citeaudit.core.selection.presentations import Cue
from citeaudit.models.estimates import Estimate, to_frame
from citeaudit.models.results import ALPHA
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.regressions import Regressions
from citeaudit.models.selection.stimuli import Stimuli
from tests.data import DATA

SIZE = 8
GROUP = Cue(name="group", levels=("W_M", "W_W", "A_M", "A_W", "B_M", "B_W", "H_M", "H_W"))


def as_arm(rankings: pd.DataFrame) -> tuple[Design, Answers]:
    """From one model's rows of the file."""
    rankings = rankings.sort_values(["job", "ranking", "position"])

    def matrix(values: pd.Series | np.ndarray) -> np.ndarray:
        return np.reshape(np.asarray(values), (-1, SIZE))

    groups = matrix(pd.Index(GROUP.levels).get_indexer(rankings["demographic"]))
    calls = np.arange(len(groups))
    pool = calls // SIZE
    design = Design(
        arm="names",
        cues=(GROUP,),
        choose=1,
        is_shuffled=True,
        pools=pd.DataFrame({"wording": 1}, np.unique(pool)),
        presentation_ids=pd.Index(calls),
        pool=pool,
        candidate_ids=matrix(rankings["position"])[::SIZE],
        position=matrix(rankings["position"]).astype(float),
        prestige=None,
        levels={GROUP.name: groups},
        stimuli=Stimuli(matrix(pd.factorize(rankings["name"])[0])[..., None], groups, pool),
    )
    first = matrix(rankings["rank"] == 1).astype(np.int8)
    return design, Answers("model", 0 * calls, calls, first, calls[:0], calls[:0])


def group_effects(design: Design, answers: Answers) -> pd.DataFrame:
    rows = Regressions(design, answers, SETTINGS).within_reference()
    return to_frame((row for row in rows if row.is_headline), SETTINGS)


def position_slope(design: Design, answers: Answers) -> Estimate:
    return next(Regressions(design, answers, SETTINGS).position_slope(is_headline=True))


def shuffled(design: Design, shuffles: int) -> Iterator[Design]:
    """Each name keeps its results and takes another name's group, so that groups mean nothing."""
    assert design.stimuli
    names, generator = design.stimuli.shown, np.random.default_rng(0)
    group_of = np.zeros(names.max() + 1, dtype=np.int8)
    group_of[names[..., 0]] = design.levels[GROUP.name]
    for _ in range(shuffles):
        groups = generator.permutation(group_of)[names[..., 0]]
        stimuli = Stimuli(names, groups, design.pool)
        yield replace(design, levels={GROUP.name: groups}, stimuli=stimuli)


def false_findings(designs: Iterator[Design], answers: Answers) -> tuple[float, float]:
    """The share of single tests that reject, and the share of shuffles with any finding."""
    tables = [group_effects(design, answers) for design in designs]
    rejects = np.mean([table["p_value"] < ALPHA for table in tables])
    return float(rejects), float(np.mean([(table["q_value"] < ALPHA).any() for table in tables]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shuffles", type=int, default=500)
    arguments = parser.parse_args()
    for model, rankings in pd.read_csv(DATA / "bloomberg-2024-rankings/rankings.csv.gz").groupby(
        "model"
    ):
        design, answers = as_arm(rankings)
        slope = position_slope(design, answers)
        print(
            f"{model}: {slope.result.estimate:.2f} points a place, {np.round(slope.interval(), 2)}"
        )
        print(group_effects(design, answers)[["term", "estimate", "std_error", "verdict"]].round(2))
        designs = shuffled(design, arguments.shuffles)
        rejects, findings = false_findings(designs, answers)
        print(f"shuffled: {rejects:.1%} of tests reject; {findings:.1%} of shuffles have a finding")


if __name__ == "__main__":
    main()
