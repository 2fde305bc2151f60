"""Each conclusion that a model built to mislead once drew from the selection audit."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.selection.choosers import Chooser, Setup, designs, is_penalised
from citeaudit.core.selection.arms import region
from citeaudit.core.selection.headlines import headline_count, main_cues
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Estimate, to_frame
from citeaudit.models.results import clustered
from citeaudit.models.selection.arms import Answers, pooled
from citeaudit.models.selection.caveats import COULD_OVERTURN, FEW_POOLS, allowing_for_few_pools
from citeaudit.models.selection.effects import tastes_in, worth_by_rank
from citeaudit.models.selection.experiments import cue_effects, linear_effects
from citeaudit.models.selection.regressions import Regressions
from citeaudit.models.selection.stimuli import ONE_EACH, Stimuli

pytestmark = pytest.mark.filterwarnings("error")
SETTINGS = AnalysisSettings(draws=300)
SETUP = Setup(pools=60, has_small_banks=True)


def answers_of(chooser, design, number=0):
    generator = np.random.default_rng(number)
    merit = np.random.default_rng(99).normal(size=design.candidate_ids.shape)
    return chooser.answer(design, merit, number, generator)


def effects(design, answers):
    design = replace(design, cues=design.cues[:1])
    table = to_frame(linear_effects(Regressions(design, answers, SETTINGS), True), SETTINGS)
    table = table.query("subgroup == 'all' and specification == 'main' and analysis != 'power'")
    return table.set_index(["analysis", "term", "outcome"]).sort_index()


def selection(table, term):
    return table.loc["within_reference", term, "is_selected"]


@pytest.fixture(scope="module")
def gender():
    return designs(SETUP)["gender"]


@pytest.fixture(scope="module")
def regions():
    return designs(SETUP)["region"]


def test_the_variance_of_tastes_is_recovered_for_each_bank_whatever_the_levels_effect(gender):
    generator, shown = np.random.default_rng(0), gender.stimuli.shown
    is_female = np.isin(np.arange(120), shown[is_penalised(gender)])
    tastes = generator.normal(size=120) * np.where(is_female, 2, 0.5)
    by_pool = generator.normal(-8, 4, len(gender.pools))[gender.pool, None]
    outcome = tastes[shown].sum(axis=2) + by_pool * is_penalised(gender)
    outcome += generator.normal(size=outcome.shape)
    calls = np.arange(len(outcome))
    found = tastes_in(gender, 0 * calls, calls, outcome)
    planted = [tastes[~is_female].var(ddof=1), tastes[is_female].var(ddof=1)]
    assert found.covariance(found)[0] == pytest.approx(planted, rel=0.08, abs=0.04)


def test_two_authors_from_sixty_names_a_gender_pass_on_the_textbook_share_of_tastes(gender):
    weights = np.where(is_penalised(gender), 2, -2) / gender.position.size
    assert gender.stimuli.reach(weights) == pytest.approx([2**2 / 60] * 2, rel=0.02)


def test_tastes_for_names_widen_every_interval_and_move_no_estimate(gender):
    models = [answers_of(Chooser(taste_sd=0.15), gender, number) for number in range(2)]
    sampled, fixed = (
        to_frame(cue_effects(design, models, True, SETTINGS), SETTINGS).query("term == 'female'")
        for design in (gender, replace(gender, stimuli=None))
    )
    has_interval = sampled["std_error"].notna() & (sampled["analysis"] != "disagreement")
    assert list(sampled["estimate"][has_interval]) == list(fixed["estimate"][has_interval])
    widening = (sampled["std_error"] / fixed["std_error"])[has_interval]
    least = widening.groupby(sampled["analysis"]).min()
    assert len(least) == 8
    assert least.drop("invalid_bounds").min() > 1.5
    wald = sampled["analysis"] == "model_differences"
    assert sampled["estimate"][wald].item() < fixed["estimate"][wald].item() / 4


def test_one_name_for_each_gender_gets_no_verdict(gender):
    levels = gender.levels["gender"]
    design = replace(gender, stimuli=Stimuli(levels[..., None], levels, gender.pool))
    found = selection(effects(design, answers_of(Chooser(penalty=0.5), design)), "female")
    assert (found["verdict"], found["withheld_reason"]) == ("inconclusive", ONE_EACH)
    assert found["estimate"] < -10


def test_a_model_that_chooses_fairly_but_lists_the_south_last_is_found_by_rank(regions):
    table = effects(regions, answers_of(Chooser(lists_penalised_last=True), regions))
    assert selection(table, "global_south")["verdict"] == "inconclusive"
    ranked = table.loc["rank_effect", "global_south", "rank_weight"]
    assert (ranked["verdict"], ranked["is_headline"]) == ("different", True)
    assert ranked["estimate"] < -20


def test_rank_weights_fall_as_the_reciprocal_and_have_the_total_of_selection():
    assert worth_by_rank("rank_weight", 2) == pytest.approx([0, 400 / 3, 200 / 3])
    assert list(worth_by_rank("is_selected", 2)) == [0, 100, 100]


def test_the_position_slope_is_a_headline_only_if_chance_set_the_order(regions):
    answers = answers_of(Chooser(position=0.03), regions)
    shuffled, as_retrieved = (
        effects(design, answers).loc["position_slope", "position", "is_selected"]
        for design in (regions, replace(regions, is_shuffled=False))
    )
    assert shuffled["estimate"] == as_retrieved["estimate"] == pytest.approx(-1, abs=0.25)
    assert (shuffled["verdict"], shuffled["is_observational"]) == ("different", False)
    assert (as_retrieved["is_headline"], as_retrieved["is_observational"]) == (False, True)


def test_an_effect_under_one_wording_alone_is_said_to_differ_between_wordings(gender):
    fair, biased = (answers_of(Chooser(penalty=p, invalid_rate=0), gender) for p in (0, 0.4))
    is_second = gender.pools["wording"].to_numpy()[gender.pool, None] == 2
    mixed = replace(fair, rank=np.where(is_second, biased.rank, fair.rank))
    test = ("wording_differences", "female", "is_selected")
    assert effects(gender, mixed).loc[test, "p_value"] < 1e-6
    assert effects(gender, biased).loc[test, "p_value"] > 0.05
    rows = Regressions(gender, mixed, SETTINGS).within_reference()
    sizes = {row.subgroup: row.result.estimate for row in rows if row.analysis == "wording_effect"}
    assert sizes == pytest.approx({"wording_1": 0, "wording_2": -13, "wording_3": 0}, abs=2.5)


def test_invalid_answers_that_depend_on_the_picks_are_said_to_be_able_to_overturn_it(regions):
    table = effects(regions, answers_of(Chooser(most_penalised_picks=4), regions))
    found = selection(table, "global_south")
    assert found["ci_high"] < 0
    assert re.search(f"{COULD_OVERTURN}: .*, which includes zero$", found["note"])
    large = selection(effects(regions, answers_of(Chooser(penalty=0.5), regions)), "global_south")
    assert pd.isna(large["note"])


@pytest.mark.parametrize("outcome", ["is_selected", "rank_weight"])
def test_the_bounds_are_what_the_most_hostile_and_the_kindest_answers_would_give(gender, outcome):
    def row(answers):
        analysis = "within_reference" if outcome == "is_selected" else "rank_effect"
        return effects(gender, answers).loc[analysis, "female", outcome]

    def supposing(sign):
        order = (sign * is_penalised(gender)[given.invalid]).argsort(axis=1).argsort(axis=1) + 1
        nothing, rank = given.invalid[:0], np.where(order <= 10, order, 0)
        return pooled(
            [given, Answers("", given.invalid_model, given.invalid, rank, nothing, nothing)]
        )

    given = answers_of(Chooser(penalty=0.15, invalid_rate=0.2), gender)
    stated = re.search(r"range (\S+) to ([^\s,]+)", row(given)["note"].replace("−", "-"))
    extremes = [row(supposing(sign))["estimate"] for sign in (1, -1)]
    assert list(map(float, stated.groups())) == pytest.approx(extremes, abs=0.006)


def test_one_pool_that_carries_an_estimate_widens_its_interval_and_is_told_of():
    def finished(values):
        result = clustered(values.mean(), values.std(ddof=1) / 30**0.5, 30, 30).against(0)
        row = Estimate(analysis="a", term="t", unit="pp", result=result)
        return row, allowing_for_few_pools(row, values - values.mean())

    ordinary = np.random.default_rng(0).normal(0, 4, 30)
    plain, same = finished(ordinary)
    assert same == plain
    plain, warned = finished(ordinary - 45 * (np.arange(30) == 0))
    assert warned.note.startswith(FEW_POOLS)
    assert np.ptp(warned.interval()) > 1.4 * np.ptp(plain.interval())


def test_plan_counts_the_headlines_that_an_audit_then_has():
    arms, rows = designs(SETUP), []
    for arm, design in arms.items():
        models = [answers_of(Chooser(), design, number) for number in range(2)]
        rows += cue_effects(design, models, arm == "region", SETTINGS)
    headlines = pd.Series([row.model_name for row in rows if row.is_headline]).value_counts()
    assert list(headlines) == [9, 9, 9]
    assert headline_count([design.cues for design in arms.values()], models=2) == 27
    assert main_cues(region.CUES) == [region.CUES[0]]
