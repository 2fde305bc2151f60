"""The observational estimators, on a panel with planted effects."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.selection import candidates
from citeaudit.models.selection.candidates import TEAMS, Sample
from citeaudit.models.selection.prominence import prominence
from citeaudit.models.selection.recorded import affiliations, cross_field
from citeaudit.models.selection.text_similarity import (
    auc,
    held_out_auc,
    held_out_pools,
    text_similarity,
)
from citeaudit.seeds.tables import RECORDED_REGIONS

pytestmark = pytest.mark.filterwarnings("error")

SETTINGS = AnalysisSettings(draws=1000)
FIELDS = ["humanities", "natural_sciences"]
CONTROLS = "log_citations + age_years + log_authors + log_words + non_english + unknown"


def planted_panel(pools=120):
    """Another field costs 5 points directly and 5 through similarity; Africa costs 6."""
    random, n = np.random.default_rng(3), pools * 30
    pool = np.repeat(np.arange(pools), 30)
    numbers = ["title_similarity", "abstract_similarity", "title_words", "abstract_words"]
    numbers += ["log_citations", "age_years", "log_authors", "log_words"]
    frame = pd.DataFrame({name: random.normal(size=n) for name in numbers})
    for name in (*TEAMS, "is_cross_field", "is_influential"):
        frame[name] = random.integers(2, size=n).astype(float)
    language = random.integers(12, size=n)
    frame = frame.assign(
        focal_id=pd.Categorical([f"W{number}" for number in pool]),
        oecd_field=np.array(FIELDS)[pool % 2],
        recorded_region=random.choice(["united_states", *RECORDED_REGIONS], size=n),
        non_english=(language == 0) * 1.0,
        unknown=(language == 1) * 1.0,
        context_count=np.where(pool % 3, random.poisson(2, size=n), np.nan),
        embedding_similarity=np.nan,
    )
    z = frame.eval("0.8 * abstract_similarity + 0.3 * title_similarity - 0.5 * is_cross_field")
    frame = frame.assign(similarity_sd=z, similarity=z + pool % 5, lsa_similarity=z + z**2 / 5)
    frame["selection_rate"] = (
        frame.eval("0.1 * similarity_sd - 0.05 * is_cross_field + 0.03 * any_chinese")
        - 0.06 * (frame["recorded_region"] == "africa")
        + 0.02 * frame["log_citations"]
        + random.normal(pool % 7 / 10, 0.08)
    )
    frame["is_never_selected"] = (frame["selection_rate"] < 0.2) * 1.0
    frame["second_context_count"] = frame["context_count"].where(pool % 2 == 0)
    frame["second_is_influential"] = frame["is_influential"]
    for name in ("recorded_region", "is_cross_field", "log_citations", "any_chinese"):
        frame.loc[random.choice(n, n // 40), name] = np.nan
    return frame


def estimate(frame):
    sample = Sample("pooled", frame)
    rows = [
        *text_similarity(sample, SETTINGS),
        *affiliations(sample),
        *cross_field(sample, FIELDS, SETTINGS),
        *prominence(sample, SETTINGS),
    ]
    keyed = {(r.analysis, r.specification, r.outcome, r.subgroup, r.term): r for r in rows}
    assert len(keyed) == len(rows)
    return keyed


@pytest.fixture(scope="module")
def panel():
    return planted_panel()


@pytest.fixture(scope="module")
def rows(panel):
    return estimate(panel)


def result(rows, analysis, term, specification="main", outcome="selection_rate"):
    return rows[analysis, specification, outcome, "all", term].result


def feols(formula, frame):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import pyfixest

        data = frame.assign(focal_id=frame["focal_id"].astype(str))
        return pyfixest.feols(f"{formula} | focal_id", data, vcov={"CRV1": "focal_id"})


def demeaned(frame, columns):
    return frame[columns] - frame.groupby("focal_id", observed=True)[columns].transform("mean")


@pytest.mark.reference
def test_every_group_difference_is_pyfixests(panel, rows):
    panel = panel.assign(
        cross_field=panel["is_cross_field"],
        **{
            region: (panel["recorded_region"] == region).where(panel["recorded_region"].notna())
            for region in RECORDED_REGIONS
        },
    ).astype(dict.fromkeys(RECORDED_REGIONS, float))
    outcomes = {"similarity": "similarity_sd", "never_selected": "is_never_selected"}
    regressions = ("recorded_region", "recorded_team", "recorded_language", "cross_field")
    fits, compared = {}, 0
    for (analysis, specification, outcome, subgroup, term), row in rows.items():
        if analysis not in (*regressions, "prominence_cross_field"):
            continue
        data = panel if subgroup == "all" else panel[panel["oecd_field"] == subgroup]
        if analysis == "prominence_cross_field":
            data = data.dropna(subset="context_count")
        terms = list(RECORDED_REGIONS) if analysis == "recorded_region" else [term]
        terms += ["similarity_sd"] * ("similarity" in specification)
        terms += ["context_count"] * ("context" in specification)
        formula = f"{outcomes.get(outcome, outcome)} ~ {' + '.join(terms)} + {CONTROLS}"
        key = (analysis, subgroup, formula)
        fit = fits[key] = fits.get(key) or feols(formula, data)
        factor = 100 if row.unit == "pp" else 1
        assert row.result.estimate == pytest.approx(fit.coef()[term] * factor, rel=1e-8)
        assert row.result.std_error == pytest.approx(fit.se()[term] * factor, rel=1e-8)
        assert row.result.n_observations == len(fit.resid())
        compared += 1
    assert compared == 40


@pytest.mark.reference
def test_title_against_abstract_and_r2_are_pyfixests(panel, rows):
    columns = ["selection_rate", "title_similarity", "abstract_similarity"]
    scaled = panel.assign(**panel[columns] / demeaned(panel, columns).std())
    fit = feols("selection_rate ~ title_similarity + abstract_similarity", scaled)
    for term in columns[1:]:
        ours = result(rows, "title_against_abstract", term)
        assert (ours.estimate, ours.std_error, ours.n_observations) == pytest.approx(
            (fit.coef()[term], fit.se()[term], len(fit.resid())), rel=1e-8
        )
    controls = " + log_citations + age_years + log_authors + title_words + abstract_words"
    for specification, added in (("main", ""), ("controls", controls)):
        fit = feols(f"selection_rate ~ similarity{added}", panel)
        ours = result(rows, "similarity_r2", "similarity", specification)
        assert (ours.estimate, ours.n_observations) == pytest.approx(
            (fit._r2_within, len(fit.resid())), rel=1e-8
        )


@pytest.mark.parametrize(
    ("key", "planted"),
    [
        (("cross_field", "cross_field"), -10),
        (("cross_field", "cross_field", "similarity_adjusted"), -5),
        (("cross_field", "cross_field", "main", "similarity"), -0.5),
        (("cross_field_explained", "similarity"), 0.5),
        (("recorded_region", "africa", "similarity_adjusted"), -6),
        (("recorded_region", "europe", "similarity_adjusted"), 0),
        (("recorded_team", "any_chinese", "similarity_adjusted"), 3),
        (("prominence_correlation", "context_count"), 0),
    ],
)
def test_planted_effects_are_recovered(rows, key, planted):
    found = result(rows, *key)
    assert abs(found.estimate - planted) < 3 * found.std_error
    assert (found.against(0).p_value < 0.001) == bool(planted)


def test_the_explained_share_is_the_ratio_of_the_two_gaps(rows):
    gap = result(rows, "cross_field", "cross_field").estimate
    adjusted = result(rows, "cross_field", "cross_field", "similarity_adjusted").estimate
    share = result(rows, "cross_field_explained", "similarity").estimate
    assert share == pytest.approx(1 - adjusted / gap, rel=1e-8)


def test_correlations_are_within_pools_and_on_their_own_samples(panel, rows):
    for analysis, specification, known in (
        ("similarity_correlation", "main", "similarity"),
        ("prominence_correlation", "main", "context_count"),
        ("prominence_correlation", "second_snapshot", "second_context_count"),
    ):
        values = demeaned(panel.dropna(subset=known), ["selection_rate", "similarity"])
        found = result(rows, analysis, "similarity", specification)
        assert found.estimate == pytest.approx(values.corr().iloc[0, 1])
        assert found.n_observations == len(values)
    similarity, contexts, difference = (
        result(rows, "prominence_correlation", term).estimate
        for term in ("similarity", "context_count", "difference")
    )
    assert difference == pytest.approx(similarity - contexts)


@pytest.mark.reference
def test_auc_is_scikit_learns_and_its_error_that_of_resampling_pools():
    random, pools = np.random.default_rng(0), np.repeat(np.arange(60), 30)
    is_top = random.random(len(pools)) < 1 / 3
    scores = (is_top * random.normal(1, 1, 60)[pools] + random.normal(size=len(pools))).round()
    ours = auc(scores, is_top, pd.Series(pools), SETTINGS)
    picks = [(random.integers(60, size=(60, 1)) * 30 + np.arange(30)).ravel() for _ in range(300)]
    redrawn = [
        (rankdata(scores[i])[is_top[i]].mean() - (is_top[i].sum() + 1) / 2) / (~is_top[i]).sum()
        for i in picks
    ]
    assert ours.estimate == pytest.approx(roc_auc_score(is_top, scores))
    assert ours.std_error == pytest.approx(np.std(redrawn), rel=0.15)


def test_held_out_auc_has_its_known_values(panel):
    def area(score):
        return held_out_auc(panel.assign(score=score), "score", SETTINGS)

    assert area(0.3).estimate == 0.5
    places = panel.groupby("focal_id", observed=True)["selection_rate"].rank()
    assert area(places).estimate == area(-places).estimate == 1
    is_held_out = panel["focal_id"].isin(held_out_pools(list(panel["focal_id"].unique()), 0))
    misled = area(places.where(is_held_out, -places))
    assert (misled.estimate, misled.n_clusters) == (0, 60)


def test_an_unknown_control_is_left_out_and_said_to_be(panel):
    row = estimate(panel.assign(log_citations=np.nan))[
        "cross_field", "main", "selection_rate", "all", "cross_field"
    ]
    assert row.result.n_observations == panel["is_cross_field"].count()
    assert "log_citations" in row.note


def test_without_the_united_states_no_other_region_becomes_the_base(panel):
    rows = estimate(panel[panel["recorded_region"] != "united_states"])
    assert all(
        result(rows, "recorded_region", region).estimate is None for region in RECORDED_REGIONS
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda frame: frame.iloc[:0],
        lambda frame: frame.iloc[:30],
        lambda frame: frame.iloc[:60],
        lambda frame: frame.assign(selection_rate=1 / 3, is_never_selected=0.0),
        lambda frame: frame.assign(is_cross_field=np.nan, recorded_region=None),
        lambda frame: frame.assign(is_cross_field=0.0, context_count=np.nan),
        lambda frame: frame.assign(similarity=0.1, similarity_sd=0.0, title_similarity=0.0),
    ],
)
def test_every_row_is_there_with_a_number_or_a_reason(rows, spoil):
    found = estimate(spoil(planted_panel(12)))
    assert found.keys() == rows.keys()
    for row in found.values():
        assert (row.result.estimate is None) == bool(row.result.not_estimable_reason)
        assert row.result.estimate is None or np.isfinite(row.result.estimate)
        assert row.is_observational
    assert result(found, "similarity_correlation", "embedding_similarity").not_estimable_reason in (
        candidates.NO_EMBEDDINGS,
        candidates.NO_ANSWERS,
    )
