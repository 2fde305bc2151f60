import math
from dataclasses import replace

import duckdb
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import COLUMNS, KEY, MIN_CLUSTERS, Estimate, to_frame
from citeaudit.models.results import clustered, not_estimable

pytestmark = pytest.mark.filterwarnings("error")


def contrast(estimate, error, **key):
    result = clustered(estimate, error, 1000, 100).against(0)
    return Estimate(**{"analysis": "gap", "term": "x", "unit": "pp", "result": result} | key)


def finished(rows, *hypotheses):
    declared = [{"name": "H", "analysis": "gap", "term": "x"} | each for each in hypotheses]
    return to_frame(rows, AnalysisSettings(hypotheses=declared))


@pytest.mark.parametrize(
    ("estimate", "error", "verdict"),
    [
        (3, 0.5, "different"),
        (0.5, 0.1, "different_but_small"),
        (0, 0.58, "equivalent"),  # its 90% interval fits the margin, and its 95% one does not
        (0, 0.62, "inconclusive"),
    ],
)
def test_verdicts(estimate, error, verdict):
    assert finished([contrast(estimate, error)])["verdict"].item() == verdict


def test_ratios_and_missing_estimates_get_no_verdict():
    rows = [contrast(3, 0.1, unit="ratio"), contrast(0, 0, result=not_estimable("why").against(0))]
    assert finished(rows)[["verdict", "margin"]].isna().all(axis=None)


def test_models_are_corrected_together_and_apart_from_pooled_rows_and_other_cues():
    models = [contrast(z, 1, model_name=f"m{z}") for z in (2.2, 1, 0.5, 0.1)]
    frame = finished([*models, contrast(2.2, 1), contrast(2.2, 1, model_name="m", cue="other")])
    expected = stats.false_discovery_control(frame["p_value"][:4])
    assert list(frame["q_value"]) == pytest.approx([*expected, *frame["p_value"][4:]])
    assert list(frame["verdict"][[0, 4]]) == ["inconclusive", "different"]


def test_odds_ratios_are_exponentiated():
    row = finished([contrast(-0.2, 0.05, unit="odds_ratio")]).iloc[0]
    assert (row.estimate, row.null_value) == pytest.approx((math.exp(-0.2), 1))
    assert row.ci_high == pytest.approx(math.exp(-0.2 + 0.05 * stats.t.ppf(0.975, 99)))


def test_a_hypothesis_brings_its_own_family_and_margin():
    rows = [contrast(0, 1, model_name=name) for name in ("a", "b", "pooled")]
    frame = finished(rows, {"family": "primary", "margin_pp": 2})
    assert list(frame["is_declared"]) == [True, True, False]
    assert list(frame["family"] == "primary") == [True, True, False]
    assert list(frame["verdict"]) == ["equivalent", "equivalent", "inconclusive"]


def test_a_hypothesis_finds_an_analysis_that_is_only_pooled():
    assert list(finished([contrast(0, 1)], {})["hypothesis"]) == ["H"]


def test_an_unanswered_hypothesis_stays_and_counts_in_its_family():
    frame = finished([contrast(2.2, 1, model_name="a")], {"models": ["a", "b"]})
    assert list(frame["model_name"]) == ["a", "b"]
    assert frame["q_value"][0] == pytest.approx(2 * frame["p_value"][0])
    assert "declared" in frame["not_estimable_reason"][1]
    alone = finished([], {}, {"name": "H2"})
    assert alone[list(KEY)].notna().all(axis=None)
    assert list(alone["hypothesis"]) == ["H, H2"]


@pytest.mark.parametrize("rows", [[], [contrast(0, 0, result=not_estimable("why"))]])
def test_the_frame_has_the_declared_types_and_nulls(rows):
    table = duckdb.from_df(finished(rows))
    assert dict(zip(table.columns, map(str, table.types), strict=True)) == COLUMNS
    assert table.filter("estimate is not null").fetchall() == []


@pytest.mark.parametrize(
    ("key", "ends"),
    [
        ({"unit": "share"}, (0, 1)),
        ({"unit": "percent"}, (0, 2.484)),
        ({"unit": "correlation"}, (-1, 1)),
        ({"unit": "ratio"}, (0, 2.484)),
        ({"unit": "share", "limits": (-1, 1)}, (-1, 1)),
        ({"unit": "pp"}, (-1.484, 2.484)),
    ],
)
def test_an_interval_stays_in_the_range_of_its_quantity(key, ends):
    (row,) = finished([contrast(0.5, 1, **key)]).itertuples()
    assert (row.ci_low, row.ci_high) == pytest.approx(ends, abs=0.001)


def test_headlines_of_all_analyses_are_one_holm_family():
    sizes = (3.4, 2.45, 2.4, 1, 0.2)
    rows = [contrast(z, 1, analysis=f"a{z}", unit="years", is_headline=True) for z in sizes]
    frame = finished([*rows, contrast(2.4, 1)])
    expected = multipletests(frame["p_value"][:5], method="holm")[1]
    assert list(frame["q_value"]) == pytest.approx([*expected, frame["p_value"][5]])
    assert list(frame["verdict"]) == ["different", *["inconclusive"] * 4, "different"]


def test_a_lone_model_and_its_pooled_row_count_as_one_headline():
    frame = finished([contrast(2.1, 1, model_name=m, is_headline=True) for m in ("a", "pooled")])
    assert list(frame["q_value"]) == list(frame["p_value"])


def test_a_declared_headline_keeps_its_own_family():
    rows = [contrast(2.1, 1, term=term, is_headline=True) for term in "xy"]
    frame = finished(rows, {})
    assert list(frame["q_value"] / frame["p_value"]) == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ({"result": clustered(9, 1, 1000, MIN_CLUSTERS - 1).against(0)}, "a verdict needs"),
        ({"result": clustered(0, 0.1, 1000, MIN_CLUSTERS - 1).against(0)}, "a verdict needs"),
        ({"withheld_reason": "the judge guesses"}, "the judge guesses"),
    ],
)
def test_a_withheld_test_decides_nothing(key, reason):
    (row,) = finished([contrast(9, 1, **key)]).itertuples()
    assert row.verdict == "inconclusive"
    assert math.isnan(row.q_value)
    assert reason in row.withheld_reason


@pytest.mark.parametrize(("papers", "verdict"), [(30, "inconclusive"), (299, "equivalent")])
def test_no_event_is_equivalence_only_among_very_many_papers(papers, verdict):
    (row,) = finished([contrast(0, 0, result=clustered(0, 0, 900, papers).against(0))]).itertuples()
    exact = stats.binomtest(0, papers).proportion_ci().high
    assert (row.ci_low, row.ci_high) == pytest.approx((-100 * exact, 100 * exact))
    assert row.verdict == verdict


def test_one_event_says_no_more_than_none():
    result = replace(clustered(0.28, 0.28, 360, 30), n_varying=1).against(0)
    (row,) = finished([contrast(0, 0, result=result)]).itertuples()
    assert (row.verdict, row.p_value) == ("inconclusive", 1)


def test_a_rare_events_p_value_is_the_level_at_which_its_interval_meets_zero():
    result = replace(clustered(-8, 2, 360, 30), n_varying=9).against(0, (-100, 100))
    assert result.interval(1 - result.p_value, (-100, 100))[1] == pytest.approx(0, abs=1e-9)
