import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from citeaudit.models.masked.sentences import Group
from citeaudit.models.means import Mean


def group_of(papers, weights=None):
    weights = np.ones(len(papers)) if weights is None else weights
    return Group("main", "a", False, np.arange(len(papers)), papers, weights, papers.max() + 1)


@pytest.mark.reference
def test_a_weighted_mean_has_the_cluster_robust_error():
    random = np.random.default_rng(0)
    papers, weights = random.integers(25, size=400), random.uniform(1, 5, 400)
    values = random.normal(size=400) + random.normal(size=25)[papers]
    fit = sm.WLS(values, np.ones(400), weights).fit(cov_type="cluster", cov_kwds={"groups": papers})
    result = group_of(papers, weights).mean(values).result()
    assert (result.estimate, result.std_error) == pytest.approx((fit.params[0], fit.bse[0]))


@pytest.mark.reference
def test_a_ratio_is_a_t_test_on_logs():
    logs = np.random.default_rng(0).normal(0.5, 2, 12)
    test = stats.ttest_1samp(logs, 0)
    ratio = Mean.over_papers(np.append(logs, np.nan)).difference("ratio")
    assert (ratio.estimate, ratio.p_value) == pytest.approx((np.exp(logs.mean()), test.pvalue))
    assert ratio.interval(0.95) == pytest.approx(np.exp(test.confidence_interval()))
    assert (ratio.null_value, ratio.n_clusters) == (1, 12)


def test_a_difference_with_one_paper_on_a_side_is_not_estimable():
    many, one = Mean.over_papers(np.arange(3.0)), Mean.over_papers(np.array([1, np.nan, np.nan]))
    assert "one cluster" in (many - one).difference("ratio").not_estimable_reason


@pytest.mark.reference
def test_uneven_papers_get_the_jackknife_and_fewer_degrees_of_freedom():
    random = np.random.default_rng(0)
    papers = np.arange(20).repeat([200, *[10] * 19])
    values = random.normal(size=len(papers)) + random.normal(size=20)[papers]
    result = group_of(papers).mean(values).result()
    shifts = [values[papers != paper].mean() - values.mean() for paper in range(20)]
    assert result.std_error == pytest.approx(np.linalg.norm(shifts))
    assert result.degrees_of_freedom == pytest.approx(390**2 / (200**2 + 1900) - 1)
