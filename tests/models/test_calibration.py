"""The calibration suite in a few seeded runs. Its aims allow for so few."""

from dataclasses import replace
from functools import cache

import pytest

from benchmarks.calibration import suites
from benchmarks.calibration.scores import figures
from benchmarks.calibration.worlds import World, simulate
from citeaudit.models.estimates import Estimate
from citeaudit.models.results import clustered

SUITES = suites()


@cache
def quickly(world):
    return simulate(world, world.quick_runs)


def missed(world):
    return [each.what for each in figures(world, quickly(world), True) if each.is_missed]


@pytest.mark.parametrize(
    "world",
    [pytest.param(w, id=f"{kind}/{w.name}") for kind in SUITES for w in SUITES[kind].WORLDS],
)
def test_no_world_fools_the_estimators(world):
    assert missed(world) == []


@pytest.mark.parametrize("kind", SUITES)
def test_every_analysis_that_tests_anything_has_a_world(kind):
    rows = list(SUITES[kind].every_estimate())
    tested = {row.analysis for row in rows if row.result.p_value is not None or row.is_headline}
    runs = [quickly(world).query("is_null") for world in SUITES[kind].WORLDS]
    assert tested
    assert tested - {analysis for fair in runs for analysis in fair["analysis"]} == set()


def toy(name, true=0, stated_error=1, note=None, **more):
    def audit(generator):
        result = clustered(generator.normal(true), stated_error, 900, 100).against(0)
        yield Estimate(
            analysis="a", term="t", unit="pp", result=result, is_headline=True, note=note
        )

    return World(name=name, audit=audit, truth=lambda _: true, quick_runs=100, **more)


def test_the_suite_catches_overconfidence_unless_the_rows_warn_of_it():
    assert missed(toy("honest")) == []
    assert len(missed(toy("overconfident", stated_error=0.3, warning="beware"))) == 3
    assert missed(toy("warned", stated_error=0.3, note="beware", warning="beware")) == []


def test_the_suite_catches_silence():
    assert missed(toy("keen", true=3, power=0.8)) == []
    assert missed(toy("timid", true=3, stated_error=3, power=0.8)) == [
        "planted headline effects found, least"
    ]


def test_a_world_must_know_the_truth_of_every_headline():
    with pytest.raises(ValueError, match="no truth"):
        simulate(replace(toy("vague"), truth=lambda _: None), 1)
