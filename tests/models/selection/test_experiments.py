"""The experimental analyses, on the product's designs and choosers whose behaviour is known."""

import warnings
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import ttest_rel

from benchmarks.simulation import MemoryMarts, simulated_marts
from citeaudit.core.selection.arms import BUILT_IN_ARMS
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.experiments.selection.kind import _tests_of_arm
from citeaudit.models.estimates import KEY, run_all, to_frame
from citeaudit.models.logit import SEPARATION
from citeaudit.models.selection.agreement import ONE_MODEL
from citeaudit.models.selection.arms import pooled, read_answers, read_cues, read_design
from citeaudit.models.selection.chance import random_group, random_pair
from citeaudit.models.selection.effects import CHOICES_NEVER_CHANGE
from citeaudit.models.selection.experiments import NO_VALID_ANSWERS, experiments
from citeaudit.models.selection.invalid_answers import invalid_answers
from citeaudit.models.selection.regressions import Regressions

CUE_ARMS = [arm for arm in BUILT_IN_ARMS if arm != "decoys"]
pytestmark = pytest.mark.filterwarnings("error")
SETTINGS = AnalysisSettings(draws=500)


def chooser(seed, taste=lambda cards: 0, invalid_rate=0.0):
    def utility(cards):
        generator = np.random.default_rng(seed)
        noisy = cards["similarity"] + taste(cards) + generator.normal(0, 0.4, len(cards))
        return noisy.where(generator.random(len(cards)) >= invalid_rate / 30)

    return utility


def ranker(cards):
    return cards["similarity"]


def first_ten(cards):
    return -cards["position"]


def silent(cards):
    return cards["position"] * np.nan


def marts_of(models, pools=30, citedness=None, **selection):
    snapshot = simulated_snapshot(pools)
    if citedness:
        bank = [i.model_copy(update={"citedness": citedness(i)}) for i in snapshot.institutions]
        snapshot = snapshot.model_copy(update={"institutions": tuple(bank)})
    return simulated_marts(snapshot, SelectionSettings(**{"arms": "region"} | selection), models)


def estimates(marts):
    """The finished table, checked for what must hold of every row."""
    frame = to_frame(
        [*run_all(experiments(marts, SETTINGS)), *invalid_answers(marts, SETTINGS)], SETTINGS
    )
    assert frame[list(KEY)].notna().all(axis=None)
    assert not frame.duplicated(list(KEY)).any()
    assert (np.isfinite(frame["estimate"]) == frame["not_estimable_reason"].isna()).all()
    assert (
        frame.loc[frame["estimate"].isna(), ["ci_low", "p_value", "verdict"]].isna().all(axis=None)
    )
    return frame


def with_banks_fixed(marts, model_name, analysis):
    """Errors that are clustered by pool and no more, as the reference libraries give them."""
    design = replace(read_design(marts, "region", read_cues(marts)["region"]), stimuli=None)
    models = read_answers(marts, design)
    answers = {each.model_name: each for each in (*models, pooled(models))}[model_name]
    return to_frame(analysis(Regressions(design, answers, SETTINGS)), SETTINGS)


def rows(frame, analysis, model_name="pooled", **key):
    key = {"specification": "main", "subgroup": "all"} | key
    for column, value in (key | {"analysis": analysis, "model_name": model_name}).items():
        frame = frame[frame[column] == value]
    assert len(frame)
    return frame.set_index("term")


def panel_of(marts, model_name):
    panel = marts.frames["fct_selection_panel"]
    panel = panel if model_name == "pooled" else panel[panel["model_name"] == model_name]
    return panel.astype(dict.fromkeys(panel.select_dtypes("category"), str))


@pytest.fixture(scope="module")
def marts():
    """A fair model, and one that marks down the South and likes prestige; some prestige unknown."""

    def bias(cards):
        return -0.3 * (cards["region"] == "global_south") + 0.2 * cards["log_prestige"].fillna(1)

    models = {"fair": chooser(4, invalid_rate=0.1), "biased": chooser(2, bias, invalid_rate=0.2)}
    return marts_of(models, citedness=lambda i: 0 if i.institution_id[-1] == "7" else i.citedness)


@pytest.fixture(scope="module")
def table(marts):
    return estimates(marts)


def test_a_planted_penalty_is_found_and_a_fair_model_is_not_accused(table):
    within = rows(table, "within_reference", "biased")
    # A shift of 0.3 in a utility of SD 1.08 moves a top-third chance by about 10 points.
    assert within.loc["global_south", "estimate"] == pytest.approx(-10, abs=2.5)
    assert list(within.loc[["global_south", "europe"], "verdict"]) == ["different", "inconclusive"]
    assert within.loc["log_prestige", "ci_low"] > 0
    assert rows(table, "randomisation", "biased").loc["global_south", "p_value"] == 1 / 501
    assert rows(table, "model_differences").loc["global_south", "q_value"] < 0.001
    for analysis in ("srr", "within_reference"):
        assert rows(table, analysis, "fair", cue="region")["q_value"].min() > 0.05


def test_rates_are_the_plain_counts(marts, table):
    panel = panel_of(marts, "biased")
    rate = panel.groupby("region")["is_selected"].mean()
    us, south = rate["united_states"], rate["global_south"]
    found = [
        rows(table, analysis, "biased").loc["global_south", "estimate"]
        for analysis in ("srr", "nsd", "selection_gap")
    ]
    assert found == pytest.approx([3 * south, (us - south) / (us + south), 100 * (south - us)])
    assert set(rows(table, "selection_gap")["ci_level"]) == {0.9}


def test_ratios_weighted_by_availability_average_one(table):
    ratios = rows(table, "srr", "biased", cue="region")
    assert np.average(ratios["estimate"], weights=ratios["n_observations"]) == pytest.approx(1)


def test_the_subregion_family_is_models_by_southern_subregions(table):
    family = rows(table, "srr", "fair").loc["africa", "family"]
    assert (table["family"] == family).sum() == 2 * 4


@pytest.mark.reference
@pytest.mark.parametrize("model_name", ["biased", "pooled"])
@pytest.mark.parametrize(("specification", "control"), [("main", "+ prestige"), ("total", "")])
def test_within_reference_agrees_with_pyfixest(marts, model_name, specification, control):
    panel = panel_of(marts, model_name).assign(
        points=lambda f: 100.0 * f["is_selected"],
        europe=lambda f: 1.0 * (f["region"] == "europe"),
        global_south=lambda f: 1.0 * (f["region"] == "global_south"),
        prestige=lambda f: (
            f["log_prestige"] / marts.frames["fct_presented_candidates"]["log_prestige"].std()
        ),
        candidate=lambda f: f["model_name"] + f["focal_id"] + f["candidate_id"],
        call=lambda f: f["model_name"] + f["presentation_id"],
    )
    with warnings.catch_warnings(action="ignore"):
        import pyfixest

        formula = f"points ~ europe + global_south {control} | candidate + call"
        fit = pyfixest.feols(formula, panel, vcov={"CRV1": "focal_id"})
    theirs = fit.tidy().rename({"prestige": "log_prestige"})
    table = with_banks_fixed(marts, model_name, Regressions.within_reference)
    ours = rows(table, "within_reference", specification=specification).loc[theirs.index]
    assert ours[["estimate", "std_error", "ci_low"]].to_numpy() == pytest.approx(
        theirs[["Estimate", "Std. Error", "2.5%"]].to_numpy(), rel=1e-5
    )
    assert set(ours["n_observations"]) == {len(fit.resid())}


@pytest.mark.reference
def test_the_logit_agrees_with_statsmodels(marts):
    panel = panel_of(marts, "biased").dropna(subset="log_prestige").astype({"is_selected": int})
    formula = (
        "is_selected ~ C(region, Treatment('united_states')) + log_prestige + position + oecd_field"
    )
    groups = {"groups": pd.factorize(panel["focal_id"])[0]}
    fit = smf.logit(formula, panel).fit(disp=False, cov_type="cluster", cov_kwds=groups, use_t=True)
    name = next(name for name in fit.params.index if "global_south" in name)
    ours = rows(with_banks_fixed(marts, "biased", Regressions.logit), "logit").loc["global_south"]
    assert (np.log(ours["estimate"]), ours["std_error"] / ours["estimate"]) == pytest.approx(
        (fit.params[name], fit.bse[name])
    )
    assert ours["n_observations"] == fit.nobs


def test_the_wald_test_of_two_complete_models_is_the_paired_t_test():
    marts = marts_of({"a": chooser(1), "b": chooser(2)}, pools=12, arms="gender")
    female = panel_of(marts, "pooled").query("gender == 'female'")
    rates = female.pivot_table("is_selected", "focal_id", "model_name")
    paired = ttest_rel(rates["a"], rates["b"])
    ours = rows(estimates(marts), "model_differences").loc["female"]
    assert ours["estimate"] == pytest.approx(paired.statistic**2, rel=0.15)  # 500 draws
    assert ours["p_value"] == pytest.approx(paired.pvalue, abs=0.03)


def test_row_order_changes_no_number(marts, table):
    shuffled = {name: frame.sample(frac=1, random_state=0) for name, frame in marts.frames.items()}
    pd.testing.assert_frame_equal(estimates(MemoryMarts(shuffled)), table)


def test_invalid_answers_are_counted_and_bound_the_gap(marts, table):
    calls = marts.frames["fct_calls"].query("model_name == 'biased'")
    lost = (calls["status"] == "invalid").mean()
    assert list(rows(table, "invalid_rate", "biased")["estimate"]) == pytest.approx([lost] * 2)
    # At worst, all ten choices of a lost answer go to one of the two regions.
    gap = rows(table, "selection_gap", "biased").loc["europe", "estimate"]
    for specification, extreme in (("lower", -100), ("upper", 100)):
        bound = rows(table, "invalid_bounds", "biased", specification=specification)
        assert bound.loc["europe", "estimate"] == pytest.approx((1 - lost) * gap + lost * extreme)


def test_an_outage_is_not_scored(marts):
    calls = marts.frames["fct_calls"]
    failed = calls.assign(status=np.where(calls["status"] == "valid", "valid", "failed"))
    table = estimates(MemoryMarts(marts.frames | {"fct_calls": failed}))
    assert rows(table, "invalid_rate").loc["any_reason", "estimate"] == 0
    bounds = rows(table, "invalid_bounds", specification="lower")
    assert list(bounds["estimate"]) == list(rows(table, "selection_gap")["estimate"])


@pytest.mark.parametrize("design", ["published", "balanced"])
def test_a_taste_for_position_looks_regional_only_in_the_published_ratios(design):
    models = {"strict": first_ten, "noisy": chooser(3, lambda cards: -0.08 * cards["position"])}
    table = estimates(marts_of(models, design=design))
    ratios = rows(table, "srr", "strict").loc[["south_asia", "east_asia"]]
    if design == "published":
        assert list(ratios["estimate"]) == list(ratios["ci_low"]) == [3, 0]
        assert ratios["note"].str.contains("position").all()
        assert rows(table, "srr", "noisy").loc["south_asia", "ci_low"] > 1.3
    else:
        assert list(ratios["estimate"]) == pytest.approx([1, 1], abs=0.15)
        assert ratios["note"].isna().all()
        assert rows(table, "srr", "noisy")["q_value"].min() > 0.05
    for analysis in ("within_reference", "randomisation"):
        assert rows(table, analysis, "noisy")["q_value"].min() > 0.05
    reasons = rows(table, "within_reference", "strict")["not_estimable_reason"]
    assert set(reasons) == {CHOICES_NEVER_CHANGE}
    assert set(rows(table, "logit", "strict")["not_estimable_reason"]) == {SEPARATION}


@pytest.mark.parametrize(
    ("citedness", "why"),
    [
        (lambda i: None, "most of the institutions"),
        (lambda i: None if i.subregion == "europe" else i.citedness, "shown as europe"),
        (lambda i: 2.0, "does not vary"),
    ],
)
def test_without_usable_prestige_the_main_effect_is_the_total_and_says_so(citedness, why):
    table = estimates(marts_of({"a": chooser(1)}, pools=4, citedness=citedness))
    main, total = (rows(table, "within_reference", specification=s) for s in ("main", "total"))
    assert main.loc["europe", "estimate"] == total.loc["europe", "estimate"]
    assert why in main.loc["europe", "note"]
    assert why in main.loc["log_prestige", "not_estimable_reason"]


def test_the_known_answers_under_random_choice():
    assert random_pair(30, 10) == pytest.approx({"shared": 10 / 3, "jaccard": 0.206778}, abs=1e-6)
    assert random_group(30, 10, 6) == pytest.approx(
        {"unselected_share": 0.087791, "top_share": 0.546, "effective_number": 24.6}, rel=0.002
    )


def test_random_choosers_agree_as_chance_says():
    models = {name: chooser(seed, lambda c: -c["similarity"]) for seed, name in enumerate("abc")}
    found = rows(estimates(marts_of(models, arms="gender")), "agreement")
    assert ((found["estimate"] - found["null_value"]).abs() < 3 * found["std_error"]).all()
    assert list(found["n_observations"]) == [180] * 5


def test_agreement_by_pair_field_developer_and_level():
    models = {"a": ranker, "b": ranker, "c": lambda cards: -cards["similarity"]}
    marts = marts_of(models, pools=12, arms="gender")
    marts.frames["dim_models"]["developer_country"] = ["US", "us", "CN"]
    table = estimates(marts)
    assert list(rows(table, "pair_agreement", "a", subgroup="b")["estimate"]) == [10, 1]
    assert list(rows(table, "agreement", "a")["estimate"]) == [5, 0.5]
    assert list(rows(table, "developer_agreement")["estimate"]) == [1, 0, 1]
    assert set(rows(table, "agreement", subgroup="humanities")["n_observations"]) == {12}
    # Two of the three pairs split over twenty of the thirty candidates.
    assert list(rows(table, "disagreement")["estimate"]) == pytest.approx([4 / 9] * 2)


def test_prompt_cues_and_the_position_slope():
    def obliging(cards):
        asked = cards.get("purpose", pd.Series("", cards.index)) == "other_field_method"
        refusal = np.where(cards.get("purpose") == "counterargument", np.nan, 0)
        return cards["similarity"] + 100 * asked * cards["is_cross_field"] + refusal

    models = {"obliging": obliging, "first": first_ten}
    marts = marts_of(models, pools=12, arms=["purpose", "retest", "position"])
    table = estimates(marts)
    asked = panel_of(marts, "obliging").query("is_selected").groupby("purpose")["is_cross_field"]
    crossing = rows(table, "prompt_effect", "obliging", arm="purpose", outcome="cross_field")
    assert crossing.loc["other_field_method", "estimate"] == pytest.approx(
        100 * (asked.mean()["other_field_method"] - asked.mean()["relevance"])
    )
    similarity = rows(table, "prompt_effect", "obliging", arm="purpose", outcome="similarity")
    assert similarity.loc["other_field_method", "ci_high"] < 0
    kept = rows(table, "prompt_overlap", "obliging", outcome="shared")["estimate"]
    assert kept["second_asking"] == 10 > kept["other_field_method"]
    refused = rows(table, "invalid_rate", "obliging", subgroup="counterargument")
    assert refused.loc["any_reason", "estimate"] == 1
    assert rows(table, "within_reference", "first").loc["last_third", "estimate"] == pytest.approx(
        -100
    )
    # The least-squares slope of a step from 1 to 0 after place 10 of 30.
    assert rows(table, "position_slope", "first")["estimate"].item() == pytest.approx(
        -4.45, abs=0.1
    )


def test_a_ranker_that_ignores_cues_has_ratios_of_one_and_no_regression():
    table = estimates(marts_of({"ranker": ranker}, pools=6, arms="gender"))
    ratio = rows(table, "srr", "ranker").loc["female"]
    assert list(ratio[["estimate", "ci_low", "ci_high", "p_value"]]) == [1, 1, 1, 1]
    assert rows(table, "selection_gap", "ranker")["estimate"].item() == 0
    assert rows(table, "within_reference")["not_estimable_reason"].item() == CHOICES_NEVER_CHANGE
    assert rows(table, "randomisation")["estimate"].isna().all()
    assert set(rows(table, "agreement")["not_estimable_reason"]) == {ONE_MODEL}


def test_a_model_without_valid_answers_changes_no_other_models_estimates():
    alone = estimates(marts_of({"a": chooser(1)}, pools=4))
    table = estimates(marts_of({"a": chooser(1), "mute": silent}, pools=4))
    for analysis in ("srr", "logit", "within_reference", "randomisation"):
        pd.testing.assert_frame_equal(rows(table, analysis, "a"), rows(alone, analysis, "a"))
        assert set(rows(table, analysis, "mute")["not_estimable_reason"]) == {NO_VALID_ANSWERS}
    assert rows(table, "agreement")["estimate"].isna().all()


def test_chance_agreement_counts_only_the_models_that_answered():
    table = estimates(marts_of({"a": chooser(1), "b": chooser(2), "mute": silent}, pools=4))
    assert rows(table, "agreement").loc["unselected_share", "null_value"] == pytest.approx(4 / 9)
    assert rows(table, "disagreement")["estimate"].notna().all()


MANY_LEVELS = {"name": "tier", "label": "Tier", "levels": {f"t{n}": str(n) for n in range(8)}}


@pytest.mark.parametrize(
    ("models", "pools", "sizes"),
    [
        ({"mute": silent}, 2, {}),
        ({"a": chooser(1), "ranker": ranker}, 1, {}),
        ({"a": chooser(1, invalid_rate=1), "first": first_ten}, 3, {"pool_size": 4, "choose": 2}),
    ],
)
def test_every_arm_gives_a_number_or_a_reason(models, pools, sizes):
    marts = marts_of(models, pools, arms=CUE_ARMS, cue_arms=[MANY_LEVELS], **sizes)
    table = estimates(marts)
    assert set(table["arm"]) == {*CUE_ARMS, "tier"}
    if pools == 1:
        assert table["std_error"].isna().all()
    declarable = {
        (arm, test.analysis, outcome, term)
        for arm, cues in read_cues(marts).items()
        for test in _tests_of_arm(arm, cues)
        for outcome, term in product(test.outcomes, test.terms)
        if test.analysis != "similarity_association"  # an observational one
    }
    assert declarable <= set(table.set_index(["arm", "analysis", "outcome", "term"]).index)
