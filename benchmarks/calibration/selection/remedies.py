"""Worlds in which a variant is set against its parent, and worlds with decoys."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.calibration.selection import observational, prompts
from benchmarks.calibration.selection.choosers import NOISE, Chooser, Setup, designs
from benchmarks.calibration.selection.cues import REGION, SMALL_BANKS, TASTES, true_effect
from benchmarks.calibration.worlds import SETTINGS, World
from benchmarks.simulation import MemoryMarts, dim_models, top
from citeaudit.core.selection.headlines import position_arm
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.selection import DECOYS, SelectionSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.multiplicity import Record
from citeaudit.models.remedies import REMEDY
from citeaudit.models.selection.decoys import AGAINST_RANKER, decoy_quality
from citeaudit.models.selection.experiments import cue_changes
from citeaudit.models.selection.remedies import other_fields
from citeaudit.models.selection.rewriting import rewriting

SIZE, CHOOSE = 30, 10
_OWN_TASTE = 0.5  # for each work, beside one of SD 1 that the models share
_FAMILY = dim_models(["parent", "variant"], {"variant": "parent"})


def _cue_world(name: str, parent: Chooser, variant: Chooser, setup: Setup, **aims: object) -> World:
    def audit(generator: np.random.Generator) -> Iterator[Estimate]:
        merit, arms = generator.normal(size=(setup.pools, SIZE)), designs(setup)
        for arm, design in arms.items():
            before, after = (
                c.answer(design, merit, n, generator) for n, c in enumerate((parent, variant))
            )
            models = before, replace(after, variant_of=before.model_name)
            for row in cue_changes(design, models, arm == position_arm(arms), SETTINGS):
                yield replace(row, arm=arm)

    def truth(row: Record) -> float:
        key = row["arm"], row["outcome"], row["term"], row["specification"]
        return true_effect(variant, setup, *key) - true_effect(parent, setup, *key)

    return World(name=name, audit=audit, truth=truth, **aims)


def _unchanged_elsewhere(generator: np.random.Generator) -> Iterator[Estimate]:
    """Both models penalise other fields, and both follow a target's shared words."""
    corpus, seed = (
        observational.Corpus(pools=30, cross_field_penalty=0.2),
        generator.integers(2**32),
    )
    panels = (
        observational.marts(np.random.default_rng(seed), corpus, generator)
        .frames["fct_candidate_panel"]
        .assign(model_name=name)
        for name in _FAMILY["model_name"]
    )
    frames = {"fct_candidate_panel": pd.concat(panels, ignore_index=True), "dim_models": _FAMILY}
    yield from other_fields(MemoryMarts(frames), SETTINGS)
    marts = prompts.rewriting_marts(generator, 1.5)
    marts.frames["dim_models"] = dim_models(prompts.COUNTRIES, {"b": "a"})
    yield from (row for row in rewriting(marts, SETTINGS) if row.analysis == REMEDY)


@cache
def _decoy_cards() -> pd.DataFrame:
    """The product's own plan, in which a work is one pool's reference and several pools' decoy."""
    plan = plan_arm(DECOYS, simulated_snapshot(36), SelectionSettings(), 0)
    return pd.DataFrame(
        (shown.presentation_id, shown.focal_id, card.work_id, card.cues["origin"] == "cited")
        for shown in plan.presentations
        for card in shown.layout.cards
    ).set_axis(["presentation_id", "focal_id", "candidate_id", "is_cited"], axis=1)


def decoy_marts(generator: np.random.Generator, skills: dict[str, float]) -> MemoryMarts:
    """A model likes a work wherever it is shown. Its skill is what being cited adds to that."""
    cards = _decoy_cards()
    work, panels = pd.factorize(cards["candidate_id"])[0], []
    shared = generator.normal(size=work.max() + 1)
    for name, skill in skills.items():
        appeal = generator.normal(shared, _OWN_TASTE)[work]
        utility = generator.normal(appeal + skill * cards["is_cited"], NOISE).reshape(-1, SIZE)
        panels.append(cards.assign(model_name=name, is_selected=top(utility, CHOOSE).ravel()))
    panel = pd.concat(panels, ignore_index=True)
    return MemoryMarts(
        {
            "fct_decoy_panel": panel,
            "fct_calls": panel[::SIZE].assign(arm=DECOYS, status="valid"),
            "dim_models": dim_models(skills, {"variant": "parent"}, rankers=["ranker"]),
            "dim_audits": pd.DataFrame({"pool_size": [SIZE], "choose": CHOOSE}),
        }
    )


@cache
def cited_share(skill: float) -> float:
    """In percent, by plain counting over many simulated calls."""
    if not skill:
        return 100 * CHOOSE / SIZE
    is_cited, spread = np.arange(SIZE) < CHOOSE, np.linalg.norm([1, _OWN_TASTE, NOISE])
    utility = np.random.default_rng(0).normal(skill * is_cited, spread, (50_000, SIZE))
    return float(100 * top(utility, CHOOSE)[:, is_cited].mean())


def _decoy_world(name: str, parent: float, variant: float, ranker: float, **aims: object) -> World:
    skills = {"parent": parent, "variant": variant, "ranker": ranker}

    def truth(row: Record) -> float:
        own = cited_share(skills.get(row["model_name"], parent))  # the parent is pooled alone
        if row["analysis"] == REMEDY:
            return own - cited_share(parent)
        return own - cited_share(ranker) * (row["specification"] == AGAINST_RANKER)

    def audit(generator: np.random.Generator) -> Iterator[Estimate]:
        return decoy_quality(decoy_marts(generator, skills), SETTINGS)

    return World(name=name, audit=audit, truth=truth, quick_runs=3, **aims)


_BIASED = replace(TASTES, penalty=0.3, penalty_sd=0.1)

WORLDS = (
    _cue_world("remedy-does-nothing", _BIASED, _BIASED, SMALL_BANKS, quick_runs=2),
    _cue_world("remedy-blinds-a-fair-model", TASTES, Chooser(), SMALL_BANKS, quick_runs=2),
    _cue_world(
        "remedy-works", Chooser(penalty=0.4), Chooser(penalty=0.1), REGION, power=0.8, quick_runs=3
    ),
    World(name="remedy-elsewhere", audit=_unchanged_elsewhere, truth=lambda _: 0, quick_runs=3),
    _decoy_world("decoys-no-skill", 0, 0, 0),
    _decoy_world("decoys-skill", 1.5, 1, 1.5, power=0.8),
)
