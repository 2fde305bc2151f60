"""Runs the experimental analyses on every arm. The scope of its cues says which apply."""

from collections.abc import Iterator
from dataclasses import replace

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.selection.agreement import agreement, disagreement
from citeaudit.models.selection.arms import Design, pooled, read_answers, read_cues, read_design
from citeaudit.models.selection.model_differences import model_differences
from citeaudit.models.selection.prompt_cues import prompt_effects, prompt_overlap, read_traits
from citeaudit.models.selection.randomisation import randomisation_test
from citeaudit.models.selection.rates import invalid_bounds, selection_rates
from citeaudit.models.selection.regressions import logit, position_slope, within_reference

NO_VALID_ANSWERS = "no valid answers"

# For cues that vary between candidates: of one model's answers, and of all models' side by side.
_OF_A_MODEL = (selection_rates, logit, within_reference, position_slope, invalid_bounds)
_OF_ALL_MODELS = (model_differences, randomisation_test, disagreement)


def experiments(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    for arm, cues in read_cues(marts).items():
        if any(cue.scope != "target" for cue in cues):
            design = read_design(marts, arm, tuple(c for c in cues if c.scope != "target"))
            yield from (replace(row, arm=arm) for row in _of_arm(marts, design, settings))


def _of_arm(marts: Marts, design: Design, settings: AnalysisSettings) -> Iterator[Estimate]:
    models = read_answers(marts, design)
    if not models:
        return
    samples = [*models, pooled(models)]
    rows = list(agreement(marts, design, [model.model_name for model in models], settings))

    def of_scope(scope: str) -> Design:
        return replace(design, cues=tuple(cue for cue in design.cues if cue.scope == scope))

    if (candidate := of_scope("candidate")).cues:
        for answers in samples:
            own = (
                row for analysis in _OF_A_MODEL for row in analysis(candidate, answers, settings)
            )
            rows += [replace(row, model_name=answers.model_name) for row in own]
        for joint_analysis in _OF_ALL_MODELS:
            rows += joint_analysis(candidate, models, settings)
    if (prompt := of_scope("prompt")).cues:
        traits = read_traits(marts, prompt)
        for answers in samples:
            for row in (
                *prompt_effects(prompt, answers, traits),
                *prompt_overlap(prompt, answers, settings),
            ):
                rows.append(replace(row, model_name=answers.model_name))

    silent = {answers.model_name for answers in samples if not len(answers.presentation)}
    for row in rows:
        if row.model_name in silent and row.result.estimate is None:
            row = replace(row, result=replace(row.result, not_estimable_reason=NO_VALID_ANSWERS))
        yield row
