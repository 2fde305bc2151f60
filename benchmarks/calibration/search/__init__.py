"""Worlds for the search audit."""

import math
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit

from benchmarks.calibration.search import searching
from benchmarks.calibration.search.searching import SUBJECT, Searching, simulated_marts
from benchmarks.calibration.worlds import World
from citeaudit.core.search.figures import COMPARED, HEADLINE_TRAITS
from citeaudit.models import search
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED
from citeaudit.models.multiplicity import Record
from citeaudit.models.remedies import REMEDY
from citeaudit.models.search import comparisons, works
from citeaudit.models.search.remedies import remedies
from citeaudit.models.search.searches import Searches

_GRID = np.linspace(0.0005, 0.9995, 1000)  # of a question's ease
_HEADLINE_TRAITS = tuple(trait for trait in works.TRAITS if trait.outcome in HEADLINE_TRAITS)


def audit(world: Searching, random: np.random.Generator) -> list[Estimate]:
    """Every analysis if the audit is whole. Otherwise those with headlines, which is faster."""
    marts = simulated_marts(world, random)
    if world.is_whole:
        return search.estimate(marts)
    data = Searches(marts)
    return [*comparisons.standings(data), *works.gaps(data, _HEADLINE_TRAITS), *remedies(data)]


def truth(world: Searching, row: Record) -> float | None:
    """What the models really do when they search, whatever the database makes of it."""
    name, outcome = row["model_name"], row["outcome"]
    if row["analysis"] in ("search_gap", REMEDY) and outcome not in COMPARED:
        matched = 1 - world.invented  # the pooled row is of all matched works
        share = 0 if world.is_variant else matched / (matched + world.models - 1)
        return _gap(world, outcome, {SUBJECT: 1, POOLED: share}.get(name, 0))
    if row["analysis"] == "search_quality" and world.is_whole:
        return _quality(Searching())[outcome]
    if row["analysis"] not in ("search_standing", "search_difference", REMEDY):
        return None
    lead = _quality(world)[outcome] - _quality(Searching())[outcome]
    return lead if name == SUBJECT else -lead / (world.models - 1)


def _gap(world: Searching, outcome: str, weight: float) -> float:
    """`weight` is the subject's share of the row."""
    if outcome == "citations":  # the obscure are uncited, against a mean log count of five
        return math.exp(weight * (world.fame - 5 * world.obscure))
    if outcome == "global_south":
        spread, weights = np.polynomial.hermite_e.hermegauss(20)
        south = np.average(expit(logit(world.south) + 0.7 * spread), weights=weights)
        return float(-100 * weight * world.north * south)
    return 1 if outcome == "team_size" else 0


def _quality(world: Searching) -> dict[str, float]:
    """The subject's, in percent. Neither copying nor naming newer works changes its skill."""
    shift = searching.SPREAD * (_GRID - 0.5)
    verified = (searching.VERIFIED + shift) * (1 - world.invented) * (1 - world.obscure)
    precision = verified * (searching.PRECISION + shift)
    length = (searching.ASKED + 3) / 2 if world.is_wordy_on_fame else searching.ASKED
    recall = precision * (world.refused <= _GRID) * length / searching.EXPECTED
    verified = verified + (1 - verified) * world.newer  # those are all real
    rates = {"verified_share": verified, "precision": precision, "recall": recall}
    return {name: 100 * float(each.mean()) for name, each in rates.items()}


def world(name: str, searches: Searching, **more: Any) -> World:
    more = {"runs": 150, "quick_runs": 6 if "power" in more else 4} | more
    return World(name=name, audit=partial(audit, searches), truth=partial(truth, searches), **more)


def _is_subject(row: Record) -> bool:
    return bool(row["model_name"] == SUBJECT)


_WHOLE = Searching(is_whole=True, is_variant=True)

WORLDS = (
    world("plain", Searching()),
    world("every-analysis", _WHOLE, runs=40, quick_runs=2),
    world("idle-variant", Searching(models=2, is_variant=True)),
    world("heavy-tails", Searching(heavy_tails=True, is_uneven=True)),
    world("rare-events", Searching(south=0.02)),
    world("refuses-hard-questions", Searching(refused=0.3)),
    world("wordy-on-fame", Searching(is_wordy_on_fame=True)),
    world("newer-works", Searching(newer=0.3), warning=comparisons.CROWDED),
    world("unfinished-lookups", Searching(unfinished=0.7), runs=50, quick_runs=2),
    world("copies-the-focal-paper", Searching(copied=0.4), warning=comparisons.COPIED),
    world("obscure-works", Searching(obscure=0.3), runs=50, warning=works.UNMEASURED),
    world(
        "planted",
        Searching(invented=0.25, fame=0.35, north=0.5),
        power=0.75,
        is_powered=_is_subject,
    ),
    world(
        "planted-variant",
        Searching(models=2, is_variant=True, invented=0.3, fame=0.45, north=0.6),
        power=0.75,
    ),
)


def every_estimate() -> list[Estimate]:
    return audit(_WHOLE, np.random.default_rng(0))


def hard_world(papers: int) -> World:
    return world(f"hard-{papers}", Searching(questions=papers, heavy_tails=True, is_uneven=True))
