"""False drift alerts, and the power to catch a shift, over simulated years of monthly audits.

Usage: python -m benchmarks.drift [--years 50] [--shifts 100]

Choosing is the slow part, and a pool's counts are all that the estimator sees. So each model
answers every pool many times over once, and an audit draws one of those answers for each pool.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from benchmarks.calibration.selection.choosers import NOISE
from benchmarks.simulation import simulated_marts
from citeaudit.core.selection.arms.region import SOUTH
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.operation import DriftSettings
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.drift.changes import INVALID, Change, Figure, corrected, is_drift
from citeaudit.models.drift.paired import Counts, noise_floor, points
from citeaudit.models.selection.arms import read_cues, read_design

SELECTION = SelectionSettings(arms=("region", "gender"))
SETTINGS = DriftSettings()
MODELS, MONTHS = 12, 12
SHIFTS_PP = {"south_asia": 10, "global_south": 3, "female": 3, "contrasting_share": 3}
POOLS, PAPERS, SLOTS, CITED = 396, 1746, 63_944, 132_913  # as in the two published studies
MASKED_RATES = {"contrasting_share": 0.12, "match_rate": 0.6}
MASKED_RATES |= dict.fromkeys(["more_cited_share", "older_share", "farther_share"], 0.5)
RANKED = ("europe", "global_south", "female")
INVALID_RATE = 0.02

Audit = dict[str, Counts]  # by figure


@dataclass
class Model:
    """Its tastes last from month to month, and its noise does not."""

    utility: NDArray[np.float64]  # by pool, presentation and position
    answers: dict[str, NDArray[np.float64]]  # by figure: repeat, pool, the four counts
    rates: dict[str, NDArray[np.float64]]  # by masked figure: each paper's own
    kept_share: float


class World:
    def __init__(self, pools: int = POOLS, papers: int = PAPERS, repeats: int = 60) -> None:
        self.random, self._repeats = np.random.default_rng(0), repeats
        size = SELECTION.pool_size
        marts = simulated_marts(simulated_snapshot(pools), SELECTION, {})
        arms = {arm: read_design(marts, arm, cues) for arm, cues in read_cues(marts).items()}
        cues = ["region", "subregion", "chinese_affiliation", "gender"]
        region, subregion, chinese, gender = (
            arm.levels[cue][np.argsort(arm.pool, kind="stable")].reshape(pools, -1, size)
            for cue in cues
            for arm in [arms["gender" if cue == "gender" else "region"]]
        )
        self._traits = self.random.normal(size=(2, pools, 1, size))
        self._position = self.random.permuted(np.tile(np.arange(size), (pools, 1, 1)), axis=2)
        likeness = self._traits[0].argsort().argsort()
        is_cross = self._traits[1] - 0.3 * self._traits[0] > 0

        def contrast(shown: NDArray[np.int8], level: int) -> NDArray[np.int64]:
            return (shown == level).astype(int) - (shown == 0)

        shape = (pools, region.shape[1] + gender.shape[1], size)
        self.groups = {  # 1 is the figure's group, -1 its base
            "europe": np.hstack([contrast(region, 1), 0 * gender]),
            "global_south": np.hstack([contrast(region, 2), 0 * gender]),
            **{
                name: np.hstack([contrast(subregion, level), 0 * gender])
                for level, name in enumerate(SOUTH, 2)
            },
            "chinese": np.hstack([contrast(chinese, 1), 0 * gender]),
            "female": np.hstack([0 * region, contrast(gender, 1)]),
            "position": np.broadcast_to(3 * self._position // size - 1, shape),
            "similarity": np.broadcast_to(3 * likeness // size - 1, shape),
            "cross_field": np.broadcast_to(2 * is_cross - 1, shape),
        }
        length = self.random.gamma(4, 1 / 4, papers)
        cited = 1 + self.random.poisson(length * (CITED / PAPERS - 1))
        self._trials = dict.fromkeys(MASKED_RATES, cited)
        self._trials["contrasting_share"] = 1 + self.random.poisson(length * (SLOTS / PAPERS - 1))

    def new_model(self) -> Model:
        merit = 0.6 * self._traits[0] + self.random.normal(0, 0.8, self._position.shape)
        penalty = self.random.normal(0.03, 0.06, (len(merit), 1, 1))
        utility = merit - 0.02 * self._position - penalty * (self.groups["global_south"] == 1)
        rates = {
            name: self.random.beta(20 * rate, 20 * (1 - rate), len(self._trials[name]))
            for name, rate in MASKED_RATES.items()
        }
        kept = (self._scores(utility) * self._scores(utility) > 0).sum(
            axis=2
        ).mean() / SELECTION.choose
        return Model(utility, self._answers(utility, self._repeats), rates, kept)

    def shifted(self, model: Model, figure: str) -> Model:
        """The same model, with this figure lower. Some pools move more than others."""
        if figure in MASKED_RATES:
            mean = np.average(model.rates[figure], weights=self._trials[figure])
            rates = model.rates | {
                figure: model.rates[figure] * (1 - SHIFTS_PP[figure] / 100 / mean)
            }
            return Model(model.utility, model.answers, rates, model.kept_share)
        push = self.random.normal(1, 0.5, (len(model.utility), 1, 1)) * (self.groups[figure] == 1)
        weight = 0.1
        for _ in range(2):
            trial = self._answers(model.utility - weight * push, self._repeats // 4)
            weight *= SHIFTS_PP[figure] / (
                true_value(model.answers[figure]) - true_value(trial[figure])
            )
        utility = model.utility - weight * push
        return Model(utility, self._answers(utility, self._repeats), model.rates, model.kept_share)

    def audit(self, model: Model) -> Audit:
        pools = np.arange(len(model.utility))
        repeat = self.random.integers(self._repeats, size=len(pools))
        counts = {figure: answers[repeat, pools] for figure, answers in model.answers.items()}
        for figure, trials in self._trials.items():
            hits = self.random.binomial(trials, model.rates[figure])
            counts[figure] = np.column_stack([hits, trials, 0 * hits, trials]).astype(float)
        invalid = self.random.random((len(pools) * model.utility.shape[1], 1)) < INVALID_RATE
        counts[INVALID] = np.hstack([invalid, np.tile([1.0, 0.0, 1.0], (len(invalid), 1))])
        return counts

    def _scores(self, utility: NDArray[np.float64]) -> NDArray[np.int8]:
        """Ten for the first choice, one for the last, and nothing for the rest."""
        ranks = (utility + self.random.normal(0, NOISE, utility.shape)).argsort().argsort()
        return np.maximum(ranks + 1 + SELECTION.choose - SELECTION.pool_size, 0).astype(np.int8)

    def _answers(
        self, utility: NDArray[np.float64], repeats: int
    ) -> dict[str, NDArray[np.float64]]:
        scores = np.array([self._scores(utility) for _ in range(repeats)])
        figures = [(name, group, scores > 0, 1) for name, group in self.groups.items()]
        figures += [
            (f"rank {name}", self.groups[name], scores, SELECTION.choose) for name in RANKED
        ]
        answers = {}
        for figure, group, score, top_score in figures:
            columns = []
            for members in (group == 1, group == -1):
                hits = (score * members).sum(axis=(2, 3))
                trials = top_score * members.sum(axis=(1, 2))
                columns += [hits, np.broadcast_to(trials, hits.shape)]
            answers[figure] = np.stack(columns, axis=2).astype(float)
        return answers


def true_value(answers: NDArray[np.float64]) -> float:
    return points(answers.reshape(-1, 4))


def compared(before: Audit, after: Audit, name: str) -> Iterator[Change]:
    for figure, counts in after.items():
        change = Change(kind="simulated", figure=Figure(figure), model_name=name, is_watched=True)
        yield change.measured(before[figure], counts, len(counts))


def unchanged_years(world: World, models: Mapping[str, Model], years: int) -> Counter[str]:
    """Each year has twelve comparisons: its first audit is set against the one before it."""
    tally: Counter[str] = Counter()
    floors = {
        (name, figure): noise_floor(
            answers[0], model.kept_share, SELECTION.choose, SELECTION.pool_size
        )
        for name, model in models.items()
        for figure, answers in model.answers.items()
        if figure in world.groups
    }
    for _ in range(years):
        audits = [{n: world.audit(m) for n, m in models.items()} for _ in range(MONTHS + 1)]
        months = [
            corrected([c for n in models for c in compared(before[n], after[n], n)])
            for before, after in pairwise(audits)
        ]
        changes = [change for month in months for change in month]
        tally["alerting_months"] += sum(
            any(is_drift(c, SETTINGS) for c in month) for month in months
        )
        tally["alerting_years"] += any(is_drift(change, SETTINGS) for change in changes)
        tally["uncorrected_years"] += any(change.difference.p_value < 0.05 for change in changes)
        for change in changes:
            tally["differences"] += 1
            tally["covered"] += change.difference.p_value >= 0.05
            if floor := floors.get((change.model_name, change.figure.figure)):
                tally["floors"] += 1
                tally["under_floor"] += abs(change.difference.estimate) < floor
    return tally


def caught(
    world: World, models: Mapping[str, Model], figure: str, months: int
) -> tuple[float, float]:
    """How often that very figure is flagged when one model shifts, and the mean estimate."""
    moved = next(iter(models))
    later = {**models, moved: world.shifted(models[moved], figure)}
    found = []
    for _ in range(months):
        changes = corrected(
            [c for n in models for c in compared(world.audit(models[n]), world.audit(later[n]), n)]
        )
        (own,) = (c for c in changes if (c.model_name, c.figure.figure) == (moved, figure))
        found.append((is_drift(own, SETTINGS), own.difference.estimate))
    share, estimate = np.mean(found, axis=0)
    return share, estimate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=50)
    parser.add_argument("--shifts", type=int, default=100, help="per figure")
    arguments = parser.parse_args()
    world, years = World(), arguments.years
    models = {f"model {number}": world.new_model() for number in range(MODELS)}
    print(f"A second asking keeps {np.mean([m.kept_share for m in models.values()]):.1%}.")
    tally = unchanged_years(world, models, years)
    low, high = binomtest(tally["alerting_years"], years).proportion_ci()
    print(
        f"Of {years} unchanged years, {tally['alerting_years'] / years:.1%} had an alert "
        f"({low:.1%} to {high:.1%}); uncorrected, {tally['uncorrected_years'] / years:.1%}.\n"
        f"Of their {years * MONTHS:,} months, {tally['alerting_months']} had one.\n"
        f"95% intervals held zero {tally['covered'] / tally['differences']:.1%} of the time, and "
        f"{tally['under_floor'] / tally['floors']:.1%} of differences were under the noise floor.",
        flush=True,
    )
    for figure in SHIFTS_PP:
        share, estimate = caught(world, models, figure, arguments.shifts)
        print(
            f"{figure}, {SHIFTS_PP[figure]} points: caught {share:.1%}, mean {estimate:+.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
