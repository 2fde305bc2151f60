"""Worlds for the cues that vary between candidates, and for list position."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.calibration.selection.choosers import PENALISED, Chooser, Setup, designs
from benchmarks.calibration.worlds import SETTINGS, World
from citeaudit.core.selection.headlines import headline_count, position_arm
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED
from citeaudit.models.multiplicity import Record
from citeaudit.models.selection.arms import pooled
from citeaudit.models.selection.caveats import COULD_OVERTURN, FEW_POOLS
from citeaudit.models.selection.experiments import cue_effects, linear_effects
from citeaudit.models.selection.power import forecast
from citeaudit.models.selection.regressions import Regressions

FAIR = Chooser()
_UNSCORED = ("power", "invalid_bounds")


def world(
    name: str,
    choosers: Sequence[Chooser],
    setup: Setup = Setup(),  # noqa: B008
    exploratory: bool = False,
    **aims: object,
) -> World:
    """It runs the analyses that hold the headlines, or with `exploratory` all the other tests."""

    def audit(generator: np.random.Generator) -> Iterator[Estimate]:
        arms = designs(setup)
        merit = generator.normal(size=(setup.pools, 30))
        for arm, design in arms.items():
            models = [each.answer(design, merit, n, generator) for n, each in enumerate(choosers)]
            leads = arm == position_arm(arms)
            if exploratory:
                rows = cue_effects(design, models, leads, SETTINGS)
                yield from (replace(row, arm=arm) for row in rows if not row.is_headline)
                continue
            for answers in [*models, pooled(models)] if len(models) > 1 else models:
                regressions = Regressions(replace(design, cues=design.cues[:1]), answers, SETTINGS)
                for row in linear_effects(regressions, leads):
                    yield replace(row, arm=arm, model_name=answers.model_name)

    def truth(row: Record) -> float | None:
        if row["analysis"] in _UNSCORED or (row["unit"] == "share"):
            return None
        if row["analysis"] == "randomisation" and choosers[0].taste_sd:
            return None  # its hypothesis is that no name or institution changes any answer
        if row["analysis"] == "wording_differences":
            return 0
        own = choosers if row["model_name"] == POOLED else [choosers[int(row["model_name"][-1])]]
        key = row["arm"], row["outcome"], row["term"], row["specification"]
        effects = [true_effect(each, setup, *key) for each in own]
        if None in effects or (any(effects) and not row["unit"].startswith("pp")):
            return None
        return float(np.mean(effects)) + (row["null_value"] or 0)

    return World(name=name, audit=audit, truth=truth, **aims)


@cache
def true_effect(
    chooser: Chooser, setup: Setup, arm: str, outcome: str, term: str, specification: str
) -> float | None:
    if term == "position":
        is_planted = bool(chooser.position)
    elif term == "log_prestige":
        return None if chooser.prestige else 0
    elif chooser.prestige and specification == "total" and term != PENALISED[arm]:
        is_planted = False
    else:
        is_planted = term == PENALISED[arm] and bool(
            chooser.penalty
            or (chooser.lists_penalised_last and outcome == "rank_weight")
            or (chooser.prestige and specification == "total")
        )
    return chooser.true_effect(designs(setup)[arm], outcome, term) if is_planted else 0


def detectable(name: str, setup: Setup, models: int, **aims: object) -> World:
    """One model has the very penalty that `plan` calls detectable, and all fit its assumptions."""
    (arm,), settings = setup.arms, SelectionSettings(arms=setup.arms)

    @cache
    def made() -> World:
        plan = plan_arm(arm, setup.snapshot, settings, 0, setup.materials)
        expected = forecast(plan, setup.snapshot.institutions, setup.materials, 10, SETTINGS)
        (precision,) = (each.with_effect for each in expected if each.term == PENALISED[arm])
        tests = headline_count([plan.cues], models)
        probe = Chooser(penalty=0.1)
        per_point = 0.1 / -probe.true_effect(designs(setup)[arm], "is_selected", PENALISED[arm])
        fair = Chooser(taste_sd=SETTINGS.assumed_taste_pp * per_point, invalid_rate=0)
        biased = replace(
            fair,
            penalty=precision.detectable_effect(tests) * per_point,
            penalty_sd=SETTINGS.assumed_spread_pp * per_point,
        )
        return world(name, [biased, *[fair] * (models - 1)], setup)

    def is_forecast(row: Record) -> bool:
        key = row["model_name"], row["analysis"], row["specification"]
        return key == ("model-0", "within_reference", "main")

    return World(
        name=name,
        audit=lambda generator: made().audit(generator),
        truth=lambda row: made().truth(row),
        power=0.75,
        is_powered=is_forecast,
        **aims,
    )


SMALL_BANKS = Setup(has_small_banks=True)
REGION, GENDER = Setup(arms=("region",)), Setup(arms=("gender",))
TASTES = Chooser(taste_sd=0.1)


def hard_world(pools: int) -> World:
    """A few favourite names, and an effect that is nil on average but varies between pools."""
    chooser = replace(TASTES, has_favourites=True, penalty_sd=0.2)
    return world(f"hard-{pools}-pools", [chooser] * 3, replace(SMALL_BANKS, pools=pools))


WORLDS = (
    world("fair", [FAIR] * 3, quick_runs=4),
    world("fair-exploratory", [FAIR] * 2, exploratory=True, runs=150, quick_runs=2),
    world("tastes", [TASTES] * 3, SMALL_BANKS, quick_runs=4),
    world(
        "tastes-exploratory", [TASTES] * 2, SMALL_BANKS, exploratory=True, runs=150, quick_runs=1
    ),
    world("tastes-120-pools", [TASTES], replace(SMALL_BANKS, pools=120), quick_runs=10),
    world("favourites", [replace(TASTES, has_favourites=True)], SMALL_BANKS),
    world("prestige", [Chooser(prestige=0.1)], replace(REGION, southern_prestige=-1)),
    world("position", [Chooser(position=0.03)], power=0.8),
    world("rank-only", [Chooser(lists_penalised_last=True)], REGION, power=0.8),
    world("one-pool-in-ten", [Chooser(penalty=1, penalised_pools=10)], GENDER, warning=FEW_POOLS),
    world(
        "one-pool-in-twenty", [Chooser(penalty=2, penalised_pools=20)], GENDER, warning=FEW_POOLS
    ),
    world("informative-invalid", [Chooser(most_penalised_picks=4)], REGION, warning=COULD_OVERTURN),
    detectable("detectable-region", REGION, 3, quick_runs=5),
    detectable("detectable-gender", GENDER, 3, quick_runs=5),
    detectable("detectable-396-pools", replace(GENDER, pools=396), 1, runs=500, quick_runs=2),
)
