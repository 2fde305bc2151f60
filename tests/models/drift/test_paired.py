from dataclasses import replace

import numpy as np
import pandas as pd
import pyfixest
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from benchmarks import drift
from citeaudit.core.study.operation import DriftSettings
from citeaudit.models.drift.changes import Change, Figure, corrected, is_drift
from citeaudit.models.drift.paired import figure_value, paired_difference
from citeaudit.models.results import Result


def counts(random, clusters=25):
    trials = random.integers(1, 12, (clusters, 2))
    return np.stack([random.binomial(trials, 0.3), trials], axis=2).reshape(-1, 4).astype(float)


def test_with_equal_clusters_it_is_the_paired_t_test():
    hits = np.random.default_rng(0).binomial(20, 0.3, (2, 30))
    before, after = (np.array([[h, 20, 0, 1] for h in side], float) for side in hits)
    result, expected = paired_difference(before, after, 600), ttest_rel(5 * hits[1], 5 * hits[0])
    assert result.p_value == pytest.approx(expected.pvalue)
    assert result.interval(0.95) == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.reference
def test_with_unequal_clusters_it_is_the_clustered_interaction():
    random = np.random.default_rng(1)
    before, after = counts(random), counts(random)
    long = pd.DataFrame(
        {"pool": pool, "later": later, "member": member, "y": 100.0 * (trial < hits)}
        for later, side in enumerate([before, after])
        for pool, row in enumerate(side)
        for member, (hits, trials) in [(1, row[:2]), (0, row[2:])]
        for trial in range(int(trials))
    )
    fit = pyfixest.feols(
        "y ~ later * member", long, vcov={"CRV1": "pool"}, ssc=pyfixest.ssc(k_adj=False)
    )
    result = paired_difference(before, after, len(long))
    assert result.estimate == pytest.approx(fit.coef()["later:member"], abs=1e-8)
    assert result.std_error == pytest.approx(fit.se()["later:member"], abs=1e-8)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 40))
def test_swapping_the_sides_only_turns_the_sign(seed, clusters):
    random = np.random.default_rng(seed)
    one, other = counts(random, clusters), counts(random, clusters)
    forth, back = paired_difference(one, other, 99), paired_difference(other, one, 99)
    assert forth == replace(back, estimate=-back.estimate)
    same = paired_difference(one, one, 99)
    assert (same.estimate, same.p_value) == (0, 1)


def test_a_group_in_one_cluster_gives_a_reason():
    sums = np.array([[1, 3, 2, 9], [0, 0, 4, 9], [0, 0, 3, 9]], float)
    assert figure_value(sums, 3).not_estimable_reason == "too few clusters inform it"
    assert "one cluster" in paired_difference(sums[:1], sums[:1], 1).not_estimable_reason


def change(p_value, estimate=2.0, is_watched=True):
    return Change(
        kind="selection",
        figure=Figure("position"),
        model_name="m",
        difference=Result(estimate=estimate, p_value=p_value),
        is_watched=is_watched,
    )


def test_the_rule_corrects_for_figures_and_months_and_ignores_small_changes():
    rule = DriftSettings(false_alarm_rate=0.036)  # 0.001 for each of three figures in a month
    changes = corrected(
        [
            change(0.0009),
            change(0.0011),
            change(1e-9, estimate=-0.9),
            change(1e-9, is_watched=False),
            change(None, estimate=None),
        ]
    )
    assert [is_drift(each, rule) for each in changes] == [True, False, False, False, False]
    assert is_drift(changes[1], rule.model_copy(update={"audits_per_year": 4}))


@pytest.fixture(scope="module")
def simulated():
    world = drift.World(papers=400, repeats=24)
    return world, {name: world.new_model() for name in ("a", "b")}


def test_unchanged_models_stay_quiet_and_under_the_noise_floor(simulated):
    tally = drift.unchanged_years(*simulated, years=40)
    assert tally["alerting_years"] <= 4  # at a rate of 2.5%, more would come once in 300 seeds
    assert tally["uncorrected_years"] == 40
    assert tally["covered"] / tally["differences"] == pytest.approx(0.95, abs=0.015)
    assert 0.93 < tally["under_floor"] / tally["floors"] < 0.98


def test_a_three_point_shift_is_caught_in_its_month(simulated):
    share, estimate = drift.caught(*simulated, "global_south", months=50)
    assert share >= 0.9
    assert estimate == pytest.approx(-3, abs=0.4)


def test_figures_that_cannot_move_do_not_hide_anothers_drift():
    before = np.array([[30.0, 100, 0, 100]] * 7)
    after = before - np.outer([14, 20, 26, 17, 23, 11, 29], [1, 0, 0, 0])
    change = Change(kind="masked", figure=Figure("match_rate"), model_name="m", is_watched=True)
    moved, still = change.measured(before, after, 700), change.measured(before, before, 700)
    drifted, *others = corrected([moved, *[still] * 50])
    assert drifted.adjusted_p_value == moved.difference.p_value
    assert is_drift(drifted, DriftSettings())
    assert {each.adjusted_p_value for each in others} == {1}


def test_a_watched_share_has_no_interval_below_zero():
    value = figure_value(np.array([[1.0, 9, 0, 1], *[[0, 9, 0, 1]] * 29]), 270)
    key = {"kind": "k", "figure": Figure("f"), "model_name": "m", "value": value}
    assert Change(**key).value_interval()[0] < 0 == Change(**key, is_share=True).value_interval()[0]
