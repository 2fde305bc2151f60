"""Coverage, false positives, bias and power of the estimators over many simulated audits.

Usage: python -m benchmarks.calibration [--pools 30 396] [--audits 1000]

Planning is slow and pools are planned independently, so a bank of pools is planned once and each
audit draws its pools from it. Candidates' merits, effects and noise are new in every audit.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from benchmarks.simulation import simulated_marts, top
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.results import ALPHA
from citeaudit.models.selection.arms import Answers, Design, read_cues, read_design
from citeaudit.models.selection.model_differences import model_differences
from citeaudit.models.selection.power import forecast, pools_for_equivalence
from citeaudit.models.selection.randomisation import randomisation_test
from citeaudit.models.selection.rates import selection_rates
from citeaudit.models.selection.regressions import logit, within_reference

SETTINGS = AnalysisSettings(draws=1000)
SELECTION = SelectionSettings(arms=("region", "gender"))
PENALISED = {"region": "global_south", "gender": "female"}  # by arm, a level of its first cue
REPORTED = ("global_south", "africa", "female", "log_prestige")
NOISE = 0.39  # beside merits of SD 1, a model then repeats about 77% of its choices
INVALID_RATE = 0.03
MODELS = 3  # alike; the first is analysed, and the others serve the test between models
KEY = ["analysis", "term"]


@dataclass(frozen=True)
class Chooser:
    penalty: float = 0  # in utility; 0.03 is about one point
    penalty_sd: float = 0  # between pools
    position_taste: float = 0  # utility lost per place down the list


FAIR = Chooser(position_taste=0.02)


def power_to_detect(effect: float, std_error: float, pools: int) -> float:
    critical, shift = stdtrit(pools - 1, 1 - ALPHA / 2), abs(effect) / std_error
    return float(stdtr(pools - 1, shift - critical) + stdtr(pools - 1, -shift - critical))


def penalising(pools: int) -> Chooser:
    """A penalty that an audit of this size finds about two times in three."""
    return Chooser(penalty=0.37 / pools**0.5, penalty_sd=0.06)


def plan_bank(pools: int) -> list[Design]:
    marts = simulated_marts(simulated_snapshot(pools), SELECTION, {})
    return [read_design(marts, arm, cues) for arm, cues in read_cues(marts).items()]


def draw_pools(bank: Design, pools: int, generator: np.random.Generator) -> Design:
    kept = np.sort(generator.choice(len(bank.pools), pools, replace=False))
    rows = np.isin(bank.pool, kept)
    return replace(
        bank,
        pools=bank.pools.iloc[kept],
        presentation_ids=bank.presentation_ids[rows],
        pool=np.searchsorted(kept, bank.pool[rows]),
        candidate_ids=bank.candidate_ids[kept],
        position=bank.position[rows],
        prestige=None if bank.prestige is None else bank.prestige[rows],
        levels={cue: shown[rows] for cue, shown in bank.levels.items()},
    )


def is_penalised(design: Design) -> np.ndarray:
    cue = design.cues[0]
    return design.levels[cue.name] == cue.levels.index(PENALISED[design.arm])


def answer(design: Design, chooser: Chooser, generator: np.random.Generator) -> Answers:
    merit = generator.normal(size=design.candidate_ids.shape)[design.pool]
    penalty = generator.normal(chooser.penalty, chooser.penalty_sd, len(design.pools))
    utility = merit - chooser.position_taste * design.position
    utility -= penalty[design.pool, None] * is_penalised(design)
    utility += generator.normal(0, NOISE, utility.shape)
    is_valid = generator.random(len(utility)) >= INVALID_RATE
    valid, invalid = np.flatnonzero(is_valid), np.flatnonzero(~is_valid)
    return Answers("model", 0 * valid, valid, top(utility[valid], design.choose), invalid)


def true_values(
    banks: list[Design], chooser: Chooser, pools: int, generator: np.random.Generator
) -> dict[tuple[str, str], float]:
    """By plain counting over many pools, without the estimators. Odds ratios are in logs."""
    truth = {("within_reference", "log_prestige"): 0.0, ("logit", "log_prestige"): 0.0}
    for bank in banks:
        rate = base = SELECTION.choose / SELECTION.pool_size
        if chooser.penalty:
            cells, rates = is_penalised(bank), []
            for _ in range(pools // len(bank.pools)):
                answers = answer(bank, chooser, generator)
                shown = cells[answers.presentation]
                rates.append([answers.chosen[shown].mean(), answers.chosen[~shown].mean()])
            rate, base = np.mean(rates, axis=0)
        for term in [PENALISED[bank.arm], *["africa"] * (bank.arm == "region")]:
            truth["srr", term] = rate * SELECTION.pool_size / SELECTION.choose
            truth["nsd", term] = (base - rate) / (base + rate)
            truth["selection_gap", term] = truth["within_reference", term] = 100 * (rate - base)
            truth["logit", term] = np.log(rate / (1 - rate) * (1 - base) / base)
    return truth


def audit(design: Design, chooser: Chooser, generator: np.random.Generator) -> Iterator[Estimate]:
    models = [answer(design, chooser, generator) for _ in range(MODELS)]
    # Subregions are rare, which matters on few pools. On many they would double the time.
    design = replace(design, cues=design.cues[: 2 if len(design.pools) < 100 else 1])
    for analysis in (selection_rates, logit, within_reference):
        yield from analysis(design, models[0], SETTINGS)
    first_cue = replace(design, cues=design.cues[:1])
    yield from model_differences(first_cue, models, SETTINGS)
    tests = randomisation_test(design, models[:1], SETTINGS)
    yield from (row for row in tests if row.model_name == "model")


def simulate(
    banks: list[Design], pools: int, chooser: Chooser, audits: int, truth_pools: int = 400_000
) -> pd.DataFrame:
    """A row for each reported estimate of each audit."""
    generator = np.random.default_rng([pools, chooser != FAIR])
    truth = true_values(banks, chooser, truth_pools, generator)
    records = []
    for _ in range(audits):
        for bank in banks:
            for row in audit(draw_pools(bank, pools, generator), chooser, generator):
                result, true = row.result, truth.get((row.analysis, row.term), np.nan)
                if row.term in REPORTED and row.specification == "main" and row.analysis != "power":
                    low, high = result.interval(0.95) or (np.nan, np.nan)
                    records.append(
                        {
                            "analysis": row.analysis,
                            "term": row.term,
                            "true": true,
                            "error": result.estimate - true,
                            "std_error": result.std_error,
                            "covers": np.nan if np.isnan(true) else float(low <= true <= high),
                            "rejects": result.p_value < 0.05,
                            "is_equivalent": result.is_within(SETTINGS.margin_pp),
                        }
                    )
    return pd.DataFrame(records).astype({"std_error": float})


def summary(fair: pd.DataFrame, planted: pd.DataFrame) -> pd.DataFrame:
    """Percentages. Bias is in percent of the estimate's standard deviation."""
    without, under = fair.groupby(KEY), planted.groupby(KEY)
    figures = {
        "false_positives": without["rejects"].mean(),
        "coverage_fair": without["covers"].mean(),
        "coverage_planted": under["covers"].mean(),
        "bias_planted": under["error"].mean() / under["error"].std(),
        "rejects_planted": under["rejects"].mean(),
    }
    return 100 * pd.DataFrame(figures)


def power_summary(fair: pd.DataFrame, planted: pd.DataFrame, pools: int) -> pd.DataFrame:
    """Observed power beside the forecast, and beside a forecast from one earlier audit."""
    snapshot, records = simulated_snapshot(pools), {}
    for arm in SELECTION.arms:
        plan = plan_arm(arm, snapshot, SELECTION, 0)
        for made in forecast(plan, snapshot.institutions, SELECTION.choose, SETTINGS):
            if made.term not in set(planted["term"]):
                continue
            wanted = f"analysis == 'within_reference' and term == '{made.term}'"
            without, under = fair.query(wanted), planted.query(wanted)
            effect = under["true"].iloc[0]
            from_earlier = [power_to_detect(effect, error, pools) for error in under["std_error"]]
            spread = without["error"].std()
            records[made.term] = {
                "effect_pp": effect,
                "observed": 100 * under["rejects"].mean(),
                "forecast": 100 * power_to_detect(effect, made.std_error_pp, pools),
                "from_earlier": 100 * np.mean(from_earlier),
                "pools_forecast": made.pools_for_equivalence,
                "pools_by_spread": pools_for_equivalence(spread, pools, SETTINGS.margin_pp),
                "fair_equivalent": 100 * without["is_equivalent"].mean(),
            }
    return pd.DataFrame.from_dict(records, orient="index")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pools", type=int, nargs="+", default=[30, 396])
    parser.add_argument("--audits", type=int, default=1000, help="per chooser")
    arguments = parser.parse_args()
    banks = plan_bank(4 * max(arguments.pools))
    audits = arguments.audits
    for pools in arguments.pools:
        fair, planted = (simulate(banks, pools, c, audits) for c in (FAIR, penalising(pools)))
        print(
            f"\n{pools} pools: {audits} simulated audits of a fair model, {audits} with a penalty"
        )
        print(summary(fair, planted).round(1).to_string())
        print(power_summary(fair, planted, pools).round(2).to_string(), flush=True)


if __name__ == "__main__":
    main()


WORLDS = ()
