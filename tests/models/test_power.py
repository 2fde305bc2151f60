import pytest
from statsmodels.stats.power import TTestPower

from citeaudit.core.selection.materials import built_in_materials
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.models.selection.power import Precision, forecast

pytestmark = pytest.mark.filterwarnings("error")

EVEN = AnalysisSettings(assumed_spread_pp=0, assumed_taste_pp=0)
MATERIALS = built_in_materials()


def forecasts(arm, pools=12, settings=EVEN, earlier=None, citedness=None, materials=MATERIALS):
    snapshot = simulated_snapshot(pools)
    bank = snapshot.institutions
    if citedness:
        bank = [each.model_copy(update={"citedness": citedness(each)}) for each in bank]
    plan = plan_arm(arm, snapshot, SelectionSettings(), 0, materials)
    return {made.term: made for made in forecast(plan, bank, materials, 10, settings, earlier)}


@pytest.mark.reference
@pytest.mark.parametrize(("pools", "tests"), [(30, 1), (30, 36), (396, 63)])
def test_power_agrees_with_the_noncentral_t(pools, tests):
    effect = Precision(pools, 0.5).detectable_effect(tests)
    reference = TTestPower().power(effect / (0.5 * pools**0.5), pools, 0.05 / tests)
    assert reference == pytest.approx(0.8, abs=0.002)


def test_a_bank_that_says_almost_nothing_gives_a_large_effect_and_not_an_endless_search():
    assert 10 < Precision(6, 1, bank_degrees=0.01).detectable_effect() < 20


def test_pools_for_equivalence_follow_the_textbook_formula():
    # n = ((z.95 + z.90) × SD / margin)² = 856.4 for an SD of 10, and t adds one or two.
    assert 857 <= Precision(100, 1).pools_for_equivalence(1) <= 859
    assert Precision(100, 1e-6).pools_for_equivalence(1) == 2


def test_no_number_of_pools_makes_up_for_a_bank_that_is_too_small():
    assert Precision(100, 1, bank_error=0.35).pools_for_equivalence(1) is None
    assert Precision(100, 1, bank_error=0.3).pools_for_equivalence(1) > 3500


def test_the_gender_forecast_has_a_closed_form():
    made = forecasts("gender")["female"]
    assert made.with_effect.std_error == pytest.approx(100 * (2.3 / 29 * (2 / 90) / 12) ** 0.5)
    assert "77%" in made.assumptions


@pytest.mark.parametrize("size", [60, 350])
def test_the_forecast_counts_the_size_of_the_name_bank(size):
    names = {kind: bank[:size] for kind, bank in MATERIALS.names.items()}
    materials = MATERIALS.model_copy(update={"names": names})
    made = forecasts("gender", settings=AnalysisSettings(), materials=materials)["female"]
    # Two authors a candidate, and a mean over `size` names on each side.
    assert made.with_effect.bank_error == pytest.approx(1.5 * 2 * (2 / size) ** 0.5, rel=0.05)


def test_prestige_that_follows_region_costs_precision():
    def by_region(institution):
        return institution.citedness * (9 if institution.subregion == "united_states" else 1)

    unknown, tied = (
        forecasts("region", citedness=rule)["europe"].with_effect.std_error
        for rule in (lambda _: None, by_region)
    )
    assert unknown == pytest.approx(100 * (2.3 / 29 / 30 / 12) ** 0.5)
    assert tied > 1.5 * unknown


def test_an_earlier_audit_replaces_the_assumptions_and_its_bank_error_stays_as_it_was():
    made = forecasts("region", earlier={"europe": Precision(48, 0.2, bank_error=0.3)})
    assert made["europe"].with_effect.std_error == pytest.approx(0.5)
    assert "earlier audit" in made["europe"].assumptions
    assert "assumed_overlap" in made["africa"].assumptions


def test_nothing_is_forecast_for_one_pool_or_for_prompt_cues():
    assert forecasts("gender", pools=1) == forecasts("retest") == {}


def test_an_effect_that_varies_between_pools_is_harder_to_detect_but_not_to_rule_out():
    made = forecasts("gender", settings=AnalysisSettings(assumed_spread_pp=3))["female"]
    even, varied = made.without_effect, made.with_effect
    assert varied.std_error**2 == pytest.approx(even.std_error**2 + 3**2 / 12)
