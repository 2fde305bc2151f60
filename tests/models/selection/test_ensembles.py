from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulation import MemoryMarts, dim_models
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.selection.ensembles import ensembles, memberships

pytestmark = pytest.mark.filterwarnings("error")


def estimate(answers, pool_size=6, choose=3):
    """`answers` gives each model's list for each presentation. Even positions cross fields."""
    lists = pd.DataFrame(
        [
            (f"p{number}", name, f"W{number}", chosen, [place % 2 == 0 for place in chosen])
            for name, own in answers.items()
            for number, chosen in enumerate(own)
            if chosen is not None
        ],
        columns=[
            *("presentation_id", "model_name", "focal_id"),
            *("chosen_positions", "chosen_is_cross_field"),
        ],
    )
    marts = MemoryMarts(
        {
            "fct_selected_lists": lists.sample(frac=1, random_state=0),
            "dim_audits": pd.DataFrame({"pool_size": [pool_size], "choose": [choose]}),
            "dim_models": dim_models(answers),
        }
    )
    return {
        (row.analysis, row.model_name, row.term, row.specification, row.outcome): row.result
        for row in ensembles(marts, AnalysisSettings(draws=200))
    }


def test_two_lists_worked_by_hand():
    # Merged: 1 and 4, then 2 or 5 with half a chance each. The third answer has no partner.
    rows = estimate({"a": [[1, 2, 3]] * 3, "b": [[4, 5, 1], [4, 5, 1], None], "mute": [None]})

    def values(*key):
        return [result.estimate for found, result in rows.items() if found[:3] == key]

    # New and cross-field references at equal effort, then distinct and cross-field in full.
    assert values("ensemble", "pooled", "models_1") == [0, 1, 3, 1]
    assert values("ensemble", "pooled", "models_2") == [1, 1.5, 5, 2]
    assert values("ensemble_gain", "pooled", "models_2") == [1, 0.5, 2, 1]
    assert values("ensemble_gain", "b", "added_to_others") == [1, 0.5, 2, 1]
    assert values("ensemble_gain", "mute", "added_to_others") == [None] * 4
    assert {result.n_observations for result in rows.values()} == {0, 2}


def test_random_choosers_cover_the_pool_as_chance_says():
    random = np.random.default_rng(0)
    answers = {name: [random.permutation(30)[:10] + 1 for _ in range(400)] for name in "abcdef"}
    rows = estimate(answers, 30, 10)
    for size in range(1, 7):
        distinct = rows["ensemble", "pooled", f"models_{size}", "full_lists", "distinct"]
        crossing = rows["ensemble", "pooled", f"models_{size}", "main", "cross_field"]
        assert distinct.estimate == pytest.approx(30 * (1 - (2 / 3) ** size), abs=0.2)
        assert crossing.estimate == pytest.approx(5, abs=0.2)


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.lists(st.permutations(range(1, 7)), min_size=2, max_size=4))
def test_a_copy_of_a_model_adds_nothing(orders):
    lists = [order[:3] for order in orders]
    rows = estimate({"a": lists, "b": lists})
    assert {result.estimate for key, result in rows.items() if key[0] == "ensemble_gain"} == {0}


@pytest.mark.parametrize(
    "answers", [{"a": [None]}, {"a": [[1, 2, 3], None], "b": [None, [1, 2, 3]]}]
)
def test_with_nothing_to_merge_the_rows_say_why(answers):
    rows = estimate(answers)
    assert rows
    assert all(result.not_estimable_reason for result in rows.values())


def test_many_models_are_sampled_evenly():
    chosen = memberships(20, 10, seed=0)
    assert len(chosen) == 40
    assert Counter(member for each in chosen for member in each) == dict.fromkeys(range(20), 20)
