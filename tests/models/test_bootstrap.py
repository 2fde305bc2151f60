import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap, bootstrap_mean, cluster_sums
from citeaudit.models.results import NO_DATA, ONE_CLUSTER

pytestmark = pytest.mark.filterwarnings("error")
SETTINGS = AnalysisSettings()


def mean(values, clusters):
    return bootstrap_mean(pd.Series(values, dtype=float), pd.Series(list(clusters)), SETTINGS)


def test_with_equal_clusters_it_is_the_t_test_of_their_means():
    values = np.random.default_rng(0).normal(0.3, size=8)
    result = mean(values.repeat(5), np.arange(8).repeat(5)).against(0)
    reference = stats.ttest_1samp(values, 0)
    assert result.estimate == pytest.approx(values.mean())
    # 5,000 draws leave about 1% of noise in the error; without the correction it is 6.5% short.
    assert result.std_error == pytest.approx(stats.sem(values), rel=0.025)
    assert result.interval(0.95) == pytest.approx(reference.confidence_interval(), abs=0.02)
    assert result.p_value == pytest.approx(reference.pvalue, rel=0.1)
    assert (result.n_observations, result.n_clusters) == (40, 8)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.permutations(range(12)))
def test_the_order_of_rows_and_categories_changes_nothing(order):
    frame = pd.DataFrame({"value": np.arange(12.0) ** 2, "pool": list("abcd") * 3})
    shuffled = frame.iloc[order]
    pools = shuffled["pool"].astype(pd.CategoricalDtype(["unused", *shuffled["pool"].unique()]))
    assert bootstrap_mean(shuffled["value"], pools, SETTINGS) == mean(frame["value"], frame["pool"])


def test_missing_values_and_their_empty_clusters_are_left_out():
    assert mean([1, None, 2, 6, None], "aabcd") == mean([1, 2, 6], "abc")


def test_unanimous_clusters_give_a_number_and_the_sign_test():
    few, many = (mean([0.1] * count, range(count)) for count in (3, 30))
    assert few.interval(0.95) == pytest.approx((0.1, 0.1))
    assert few.against(0).p_value == stats.binomtest(3, 3).pvalue
    assert few.against(0.1).p_value == 1
    assert (few.is_within(10), many.is_within(10)) == (False, True)  # 63% and 9.5% are unseen


def test_too_little_data_is_a_reason():
    assert mean([], "").not_estimable_reason == NO_DATA
    assert mean([1, 2], "aa").not_estimable_reason == ONE_CLUSTER


@pytest.mark.parametrize(("counts", "reason"), [([0, 0, 0], "zero"), ([4, 0, 0], "too few")])
def test_a_denominator_from_under_two_clusters_is_a_reason(counts, reason):
    sums = cluster_sums(pd.Series(list("abc")), total=[1, 0, 0], count=counts)
    result = bootstrap(sums, lambda t: t["total"] / t["count"], SETTINGS, 4)
    assert reason in result.not_estimable_reason
