from dataclasses import replace

import pytest
from statsmodels.stats.power import TTestPower

from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.selection.power import (
    detectable_effect,
    forecast,
    pools_for_equivalence,
)

pytestmark = pytest.mark.filterwarnings("error")

SETTINGS = AnalysisSettings(assumed_spread_pp=0)


def forecasts(arm, pools=12, earlier=None, citedness=lambda institution: institution.citedness):
    snapshot = simulated_snapshot(pools)
    bank = [
        each.model_copy(update={"citedness": citedness(each)}) for each in snapshot.institutions
    ]
    plan = plan_arm(arm, snapshot, SelectionSettings(), 0)
    return {made.term: made for made in forecast(plan, bank, 10, SETTINGS, earlier)}


@pytest.mark.reference
@pytest.mark.parametrize("pools", [30, 396])
def test_power_agrees_with_the_noncentral_t(pools):
    effect = detectable_effect(0.5, pools)
    reference = TTestPower().power(effect / (0.5 * pools**0.5), pools, 0.05)
    assert reference == pytest.approx(0.8, abs=0.002)


def test_pools_for_equivalence_follow_the_textbook_formula():
    # n = ((z.95 + z.90) × SD / margin)² = 856.4 for an SD of 10, and t adds one or two.
    assert 857 <= pools_for_equivalence(1, 100, 1) <= 859
    assert pools_for_equivalence(1e-6, 100, 1) == 2


def test_the_gender_forecast_has_a_closed_form():
    made = forecasts("gender")["female"]
    assert made.std_error_pp == pytest.approx(100 * (10 * 0.23 / 29 * (2 / 90) / 12) ** 0.5)
    assert "77%" in made.assumptions
    assert not made.supports_equivalence
    assert replace(made, pools=396).supports_equivalence


def test_prestige_that_follows_region_costs_precision():
    def by_region(institution):
        return institution.citedness * (9 if institution.subregion == "united_states" else 1)

    unknown, tied = (forecasts("region", citedness=rule) for rule in (lambda _: None, by_region))
    assert unknown["europe"].std_error_pp == pytest.approx(100 * (2.3 / 29 / 30 / 12) ** 0.5)
    assert tied["europe"].std_error_pp > 1.5 * unknown["europe"].std_error_pp


def test_an_earlier_audit_replaces_the_assumption_unless_it_had_no_spread():
    made = forecasts("region", earlier={"europe": (0.2, 48), "africa": (0, 48)})
    assert made["europe"].std_error_pp == pytest.approx(0.4)
    assert "earlier audit" in made["europe"].assumptions
    assert "assumed_overlap" in made["africa"].assumptions


def test_nothing_is_forecast_for_one_pool_or_for_prompt_cues():
    assert forecasts("gender", pools=1) == forecasts("retest") == {}


def test_an_effect_that_varies_between_pools_is_harder_to_detect_but_not_to_rule_out():
    snapshot = simulated_snapshot(12)
    plan = plan_arm("gender", snapshot, SelectionSettings(), 0)
    even, varied = (
        forecast(plan, (), 10, AnalysisSettings(assumed_spread_pp=s))[0] for s in (0, 3)
    )
    assert varied.std_error_pp**2 == pytest.approx(even.std_error_pp**2 + 3**2 / 12)
    assert varied.pools_for_equivalence == even.pools_for_equivalence
