"""Runs the experimental analyses on every arm. The scope of its cues says which apply."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from citeaudit.core.selection.headlines import main_cues, position_arm
from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.estimates import Analysis, Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.selection.agreement import agreement, disagreement
from citeaudit.models.selection.arms import (
    Answers,
    Design,
    pooled,
    read_answers,
    read_cues,
    read_design,
    read_leniently,
)
from citeaudit.models.selection.model_differences import model_differences
from citeaudit.models.selection.prompt_cues import prompt_effects, prompt_overlap, read_traits
from citeaudit.models.selection.randomisation import randomisation_test
from citeaudit.models.selection.rates import selection_rates
from citeaudit.models.selection.regressions import Regressions
from citeaudit.models.selection.remedies import as_change, pairs

NO_VALID_ANSWERS = "no valid answers"
LENIENT = "lenient"


def experiments(marts: Marts, settings: AnalysisSettings) -> Iterator[Analysis]:
    """One for each arm."""
    arms = read_cues(marts)
    for_position = position_arm([arm for arm, cues in arms.items() if main_cues(cues)])
    for arm, cues in arms.items():
        if varied := tuple(cue for cue in cues if cue.scope != "target"):
            yield partial(_of_arm, marts, arm, varied, arm == for_position, settings)


def linear_effects(regressions: Regressions, leads_on_position: bool) -> Iterator[Estimate]:
    """These hold all of an arm's headline tests."""
    yield from regressions.within_reference()
    yield from regressions.rank_effect()
    yield from regressions.position_slope(leads_on_position)


def cue_effects(
    design: Design, models: Sequence[Answers], leads_on_position: bool, settings: AnalysisSettings
) -> Iterator[Estimate]:
    """For cues that vary between candidates: of each model, of all, and between them."""
    for answers in (*models, pooled(models)):
        regressions = Regressions(design, answers, settings)
        for row in (
            *selection_rates(design, answers, settings),
            *regressions.logit(),
            *linear_effects(regressions, leads_on_position),
        ):
            yield replace(row, model_name=answers.model_name)
    together = [answers for answers in models if answers.is_pooled]
    yield from model_differences(design, together, settings)
    yield from randomisation_test(design, models, settings)
    yield from disagreement(design, together, settings)
    yield from cue_changes(design, models, leads_on_position, settings)


def cue_changes(
    design: Design, models: Sequence[Answers], leads_on_position: bool, settings: AnalysisSettings
) -> Iterator[Estimate]:
    """Each variant's change from its parent in the headline tests."""
    design = replace(design, cues=tuple(main_cues(design.cues)))
    for paired in pairs(design, models):
        for row in linear_effects(Regressions(design, paired, settings), leads_on_position):
            if row.is_headline:
                yield as_change(replace(row, model_name=paired.model_name))


def lenient_effects(
    design: Design, models: Sequence[Answers], leads_on_position: bool, settings: AnalysisSettings
) -> Iterator[Estimate]:
    """The main headline tests again, on answers that were read leniently."""
    design = replace(design, cues=tuple(main_cues(design.cues)))
    for answers in (*models, pooled(models)):
        for row in linear_effects(Regressions(design, answers, settings), leads_on_position):
            if row.is_headline and row.specification == "main":
                row = replace(row, specification=LENIENT, is_headline=False)
                yield replace(row, model_name=answers.model_name)


def _of_arm(
    marts: Marts,
    arm: str,
    cues: tuple[Cue, ...],
    leads_on_position: bool,
    settings: AnalysisSettings,
) -> Iterator[Estimate]:
    design = read_design(marts, arm, cues)
    models = read_answers(marts, design)
    if not models:
        return
    samples = [*models, pooled(models)]
    rows = list(agreement(marts, design, models, settings))

    def of_scope(scope: str) -> Design:
        return replace(design, cues=tuple(cue for cue in design.cues if cue.scope == scope))

    if (candidate := of_scope("candidate")).cues:
        rows += cue_effects(candidate, models, leads_on_position, settings)
        if lenient := read_leniently(marts, design, models):
            rows += lenient_effects(candidate, lenient, leads_on_position, settings)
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
        yield replace(row, arm=arm)
