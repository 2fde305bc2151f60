import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.calibration.search.searching import Searching, simulated_marts
from benchmarks.calibration.worlds import SETTINGS
from citeaudit.models.estimates import to_frame
from citeaudit.models.search.comparisons import differences, standings
from citeaudit.models.search.quality import quality
from citeaudit.models.search.sameness import same_work_chance
from citeaudit.models.search.searches import UNFINISHED, Searches


def fitted(analysis, **world):
    marts = simulated_marts(Searching(**world), np.random.default_rng(1))
    rows = to_frame(analysis(Searches(marts)), SETTINGS)
    return marts, rows.set_index(["specification", "outcome", "model_name"])


@pytest.mark.reference
def test_two_models_are_compared_by_a_paired_t_test_over_questions():
    marts, rows = fitted(differences, models=2, invented=0.1)
    answers = marts.read("fct_search_answers", ["question_id", "model_name", "hit_count"])
    hits = answers.pivot_table("hit_count", "question_id", "model_name", observed=True)
    test = stats.ttest_rel(hits["m0"] / 0.3, hits["m1"] / 0.3)
    row = rows.loc["main", "recall", "m0"]
    assert (row.p_value, row.ci_low, row.ci_high) == pytest.approx(
        (test.pvalue, *test.confidence_interval())
    )


def test_unfinished_lookups_give_a_range_that_holds_the_finished_figure():
    done, stopped = (fitted(quality, unfinished=share)[1] for share in (0, 0.7))
    for outcome in ("verified_share", "recall", "precision"):
        assert stopped.loc["main", outcome, "m0"].not_estimable_reason == UNFINISHED
        assert stopped.loc["main", outcome, "pooled"].not_estimable_reason == UNFINISHED
        low, high = (stopped.loc[end, outcome, "m0"].estimate for end in ("lower", "upper"))
        assert low == pytest.approx(done.loc["main", outcome, "m0"].estimate)  # all were misses
        assert high > low + 3
        other = "main", outcome, "m1"
        assert stopped.loc[other].estimate == done.loc[other].estimate


@pytest.mark.parametrize("innocent", [{"copied": 0.5}, {"newer": 0.4}])
def test_a_difference_in_recall_that_has_another_cause_gets_no_verdict(innocent):
    row = fitted(standings, **innocent)[1].loc["main", "recall", "m0"]
    assert row.p_value < 0.001
    assert row.verdict == "inconclusive"
    real = fitted(standings, invented=0.7, **dict.fromkeys(innocent, 0.1))[1]
    assert real.loc["main", "recall", "m0"].verdict == "different"


def test_concentration_does_not_move_with_the_length_of_the_lists():
    """Half of all references are to one of ten classics, so two agree once in forty times."""
    random = np.random.default_rng(0)
    for length in (2, 50):
        size = 2000 * length
        classics, own = random.integers(10, size=size), 10 + np.arange(size)
        works = np.where(random.random(size) < 0.5, classics, own)
        result = same_work_chance(pd.Series(np.arange(size) // length), pd.Series(works))
        assert result.estimate == pytest.approx(1 / 40, abs=3 * result.std_error)
        assert result.std_error < 0.001
