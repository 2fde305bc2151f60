from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from benchmarks.calibration.selection.choosers import Chooser, Setup, designs
from benchmarks.calibration.worlds import SETTINGS
from citeaudit.models.selection.experiments import cue_changes, cue_effects, linear_effects
from citeaudit.models.selection.regressions import Regressions
from citeaudit.models.selection.remedies import Paired

DESIGN = designs(Setup(has_small_banks=True))["gender"]


def family(parent, variant, seed=0):
    generator = np.random.default_rng(seed)
    merit = generator.normal(size=(30, 30))
    before, after = (c.answer(DESIGN, merit, n, generator) for n, c in enumerate((parent, variant)))
    return before, replace(after, variant_of=before.model_name, is_pooled=False)


def results(rows):
    return {(row.outcome, row.term): row.result for row in rows if row.is_headline}


def test_a_change_is_the_variants_figure_less_the_parents():
    models = family(Chooser(penalty=0.4, invalid_rate=0), Chooser(position=0.02, invalid_rate=0))
    before, after = (
        results(linear_effects(Regressions(DESIGN, each, SETTINGS), True)) for each in models
    )
    changes = results(cue_changes(DESIGN, models, True, SETTINGS))
    assert changes.keys() == before.keys()
    for key, change in changes.items():
        assert change.estimate == pytest.approx(after[key].estimate - before[key].estimate)


def test_tastes_for_names_widen_a_change_as_they_do_a_figure():
    models = family(Chooser(taste_sd=0.4), Chooser())
    change, without = (
        results(cue_changes(design, models, False, SETTINGS))["is_selected", "female"]
        for design in (DESIGN, replace(DESIGN, stimuli=None))
    )
    assert change.std_error > 1.5 * without.std_error


def test_identical_answers_are_no_change_and_no_proof_of_none():
    parent, _ = family(Chooser(penalty=0.4), Chooser())
    twin = replace(parent, model_name="twin", variant_of=parent.model_name)
    row, *_ = cue_changes(DESIGN, (parent, twin), False, SETTINGS)
    assert (row.result.estimate, row.result.p_value) == (0, 1)
    assert not row.result.is_within(1)


def test_a_variant_moves_no_row_of_the_others():
    parent, variant = family(Chooser(), Chooser(penalty=1))
    other = replace(family(Chooser(), Chooser(), 1)[0], model_name="other", model=None)
    other = replace(other, model=other.presentation * 0 + 2, invalid_model=other.invalid * 0 + 2)
    alone = list(cue_effects(DESIGN, [parent, other], True, SETTINGS))
    beside = cue_effects(DESIGN, [parent, variant, other], True, SETTINGS)
    assert [row for row in beside if row.model_name != variant.model_name] == alone


def test_the_bounds_of_a_change_are_the_extremes_over_every_possible_answer():
    weights, by_rank = np.random.default_rng(0).normal(size=(3, 3)), np.array([0, 2.0, 1])
    sides = np.array([[[1, 2, 0], [0, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 1, 2], [0, 0, 0]]])
    none, lost = np.arange(0), np.arange(3)
    paired = Paired("v", none, none, sides[0, :0], 0 * lost, lost, sides=sides)
    totals = []
    for answers in product(permutations(range(3)), repeat=4):
        supposed = sides.copy()
        supposed[~sides.any(axis=2)] = answers
        totals.append(np.sum(weights * (by_rank[supposed[0]] - by_rank[supposed[1]])))
    assert paired.extremes(weights, by_rank) == pytest.approx([min(totals), max(totals)])
