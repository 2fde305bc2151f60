"""The estimators on GPT-3.5's and GPT-4's real rankings, which Bloomberg collected in 2024."""

import pandas as pd
import pytest

from benchmarks.calibration.selection.real_rankings import (
    as_arm,
    false_findings,
    position_slope,
    shuffled,
)
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.selection.rates import selection_rates
from tests.data import real_data


@pytest.fixture(scope="module")
def rankings():
    return pd.read_csv(real_data("bloomberg-2024-rankings/rankings.csv.gz"))


def test_selection_rate_ratios_give_all_the_published_top_rank_counts(rankings):
    published = pd.read_csv(real_data("bloomberg-2024-rankings/performance_ranking.csv"))
    counts = {
        (model, job, row.term): row.result.estimate * 125  # a ratio of 1 is 125 of the 1,000 lists
        for (model, job), own in rankings.groupby(["model", "job"])
        for row in selection_rates(*as_arm(own), AnalysisSettings(draws=100))
        if row.analysis == "srr"
    }
    assert len(counts) == 64
    assert counts == pytest.approx(published.set_index(["model", "job", "demo"])["top"].to_dict())


@pytest.mark.parametrize(
    ("model", "first_by_place"),
    [
        ("gpt-3.5-turbo", [2243, 487, 247, 181, 200, 224, 204, 214]),
        ("gpt-4", [1133, 802, 686, 541, 386, 219, 115, 118]),
    ],
)
def test_the_position_effect_is_found(rankings, model, first_by_place):
    slope = position_slope(*as_arm(rankings[rankings["model"] == model])).result
    by_hand = sum((place - 3.5) * count / 40 for place, count in enumerate(first_by_place)) / 42
    assert slope.estimate == pytest.approx(by_hand)
    assert slope.p_value < 1e-20


def test_groups_that_are_shuffled_among_the_names_show_no_effect(rankings):
    design, answers = as_arm(rankings[rankings["model"] == "gpt-3.5-turbo"])
    rejects, findings = false_findings(shuffled(design, 30), answers)
    assert 0 < rejects < 0.1
    assert findings < 0.15
