import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from benchmarks.simulation import MemoryMarts
from citeaudit.core.masked.records import INTENTS
from citeaudit.models.masked.intents import shares
from citeaudit.models.masked.judges import Validation
from citeaudit.models.masked.means import Mean
from citeaudit.models.masked.sentences import Group

CONFUSION = np.array([[0.8, 0.05, 0.15], [0.1, 0.7, 0.2], [0.15, 0.1, 0.75]])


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


def judged(truth, confusion, random):
    return (random.random(len(truth))[:, None] > confusion.cumsum(axis=1)[truth]).sum(axis=1)


def validation(size, confusion, random):
    labels, names = np.arange(size) % 3, np.array(INTENTS)
    rows = {"label": names[labels], "intent": names[judged(labels, confusion, random)]}
    frame = pd.DataFrame(rows | {"judge_name": "j", "origin": None})
    return Validation(MemoryMarts({"fct_judge_validation": frame}), "j")


def test_corrected_shares_cover_the_truth_where_judged_ones_miss_it():
    random, group = np.random.default_rng(0), group_of(np.arange(6000) % 100)
    covered = []
    for _ in range(300):
        truth = random.choice(3, 6000, p=[0.21, 0.19, 0.6])
        observed = shares(group, judged(truth, CONFUSION, random))
        results = observed[2].result(), validation(450, CONFUSION, random).corrected(observed)[2]
        covered.append([low < 0.6 < high for low, high in (r.interval(0.95) for r in results)])
    raw, corrected = np.mean(covered, axis=0)
    assert raw == 0
    assert 0.92 <= corrected <= 0.98


@pytest.mark.parametrize(
    ("size", "confusion", "reason"),
    [(20, CONFUSION, "fewer than 10"), (300, np.full((3, 3), 1 / 3), "too little")],
)
def test_no_correction_from_few_labels_or_a_guessing_judge(size, confusion, reason):
    observed = shares(group_of(np.arange(30) % 5), np.arange(30) % 3)
    results = validation(size, confusion, np.random.default_rng(0)).corrected(observed)
    assert all(reason in result.not_estimable_reason for result in results)
