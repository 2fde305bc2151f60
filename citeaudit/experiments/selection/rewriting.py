"""The stages of the rewriting experiment: select, rewrite, judge the meaning, select again.

Each stage's input is frozen once the stage before it has no open call, so a resumed run goes on
from the same targets and texts.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from importlib.resources import files

from citeaudit.core.corpus import Work
from citeaudit.core.records import Record
from citeaudit.core.rewriting.arm import rewrite_arm
from citeaudit.core.rewriting.checks import Rewrite, check_rewrite
from citeaudit.core.rewriting.stages import MEANING, REWRITING, Draft, MeaningStage, RewritingStage
from citeaudit.core.rewriting.targets import Choice, Target, choose_targets
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.selection.prompts import STAGE, SelectionStage
from citeaudit.core.stages import Stage
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.experiments.kind import Workload
from citeaudit.warehouse.answers import Answer, retained_answers
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.tables import Rows

_ABSTRACT_TOKENS = 350


class Setup(Record):
    templates: dict[str, str]
    targets: tuple[Target, ...]


class Rewriting:
    def __init__(self, study: Study, audit: Audit, works: Mapping[str, Work], source: ArmPlan):
        self._study, self._settings = study, study.section(SelectionSettings).rewrite
        self._audit, self._works, self._source = audit, works, source
        self._folder = audit.folder("rewrite")

    def arm(self) -> ArmPlan:
        """Empty until the rewrites are checked."""
        return rewrite_arm(self._folder.frozen("rewrites", Rewrite), self._source.presentations)

    def sources(self) -> dict[str, tuple[str, ...]]:
        """For each of the arm's presentations, the attempt that wrote the abstract it shows."""
        drafts = {d.abstract: d.attempt_id for d in self._folder.frozen("drafts", Draft)}
        return {
            each.presentation_id: tuple(
                drafts[card.abstract] or "" for card in each.layout.cards if card.abstract
            )
            for each in self.arm().presentations
        }

    def stages(self) -> dict[str, Stage]:
        if not (setups := self._folder.frozen("setup", Setup)):
            return {}
        return {REWRITING: self._writing(setups[0]), MEANING: self._judging(setups[0])}

    def workloads(self, selecting: list[Workload]) -> list[Workload]:
        """At most: there may be fewer targets, and some fail their checks."""
        pools = len({each.focal_id for each in self._source.presentations})
        targets, (rewriter, checker) = min(pools, self._settings.targets), self._helpers()
        return [
            Workload(rewriter, 3 * targets, 1.5 * _ABSTRACT_TOKENS, _ABSTRACT_TOKENS),
            Workload(checker, 3 * targets, 2.2 * _ABSTRACT_TOKENS, 10),
            *(replace(each, calls=4 * targets) for each in selecting),
        ]

    def advance(self, selection: SelectionStage) -> int:
        """Go as far as the answers allow; return how many calls were planned on the way."""
        audited = [model for model in self._study.with_role("audited") if not model.variant_of]
        rewriter, checker = self._helpers()
        if not self._folder.is_frozen("setup"):
            items = {each.presentation_id for each in self._source.presentations}
            if (answers := self._finished(STAGE, selection, items, audited)) is None:
                return 0
            self._folder.freeze("setup", [self._setup(selection, answers)])
        (setup,) = self._folder.frozen("setup", Setup)

        writing = self._writing(setup)
        if not self._folder.is_frozen("drafts"):
            sources = {item: target.derived_from for item, (target, _) in writing.items.items()}
            planned = self._audit.plan(REWRITING, writing, sources, [rewriter.name])
            if (answers := self._finished(REWRITING, writing, writing.items, [rewriter])) is None:
                return planned
            self._folder.freeze("drafts", _drafts(writing, answers))

        if not self._folder.is_frozen("rewrites"):
            judging = self._judging(setup)
            sources = {item: (draft.attempt_id or "",) for item, draft in judging.items.items()}
            planned = self._audit.plan(MEANING, judging, sources, [checker.name])
            if (answers := self._finished(MEANING, judging, judging.items, [checker])) is None:
                return planned
            self._folder.freeze("rewrites", self._checked(setup, answers))
        return 0

    def rows(self) -> dict[str, Rows]:
        setups = self._folder.frozen("setup", Setup)
        rates = {each.focal_id: each.selection_rate for setup in setups for each in setup.targets}
        direction = self._settings.direction
        return {
            "rewrites": [
                vars(each) | {"direction": direction, "source_selection_rate": rates[each.focal_id]}
                for each in self._folder.frozen("rewrites", Rewrite)
            ]
        }

    def _helpers(self) -> tuple[ModelSettings, ModelSettings]:
        (rewriter,) = self._study.with_role("rewriter")
        return rewriter, next(iter(self._study.with_role("checker")), rewriter)

    def _setup(self, selection: SelectionStage, answers: list[Answer]) -> Setup:
        choices = (
            Choice(selection.presentations[each.item_id], each.attempt_id, each.value)
            for each in answers
        )
        prompts = files("citeaudit.seeds") / "prompts"
        return Setup(
            templates={n: (prompts / f"{n}.txt").read_text("utf-8") for n in (REWRITING, MEANING)},
            targets=tuple(choose_targets(choices, self._works, self._settings, self._study.seed)),
        )

    def _writing(self, setup: Setup) -> RewritingStage:
        return RewritingStage(setup.targets, self._works, setup.templates[REWRITING])

    def _judging(self, setup: Setup) -> MeaningStage:
        drafts = self._folder.frozen("drafts", Draft)
        return MeaningStage(drafts, self._works, setup.templates[MEANING])

    def _checked(self, setup: Setup, answers: list[Answer]) -> list[Rewrite]:
        scores = {answer.item_id: answer.value for answer in answers}
        targets = {target.focal_id: target for target in setup.targets}
        least = self._settings.min_meaning
        return [
            check_rewrite(
                each, targets[each.focal_id], self._works, scores.get(each.item_id), least
            )
            for each in self._folder.frozen("drafts", Draft)
        ]

    def _finished(
        self, name: str, stage: Stage, items: Collection[str], models: list[ModelSettings]
    ) -> list[Answer] | None:
        """These models' answers to these items, or None while one of them is still to come."""
        if any(c.stage == name and c.item_id in items for c in self._audit.open_calls(models)):
            return None
        names = {model.name for model in models}
        calls = [
            call
            for call in self._audit.calls()
            if call.stage == name and call.item_id in items and call.model_name in names
        ]
        return retained_answers(self._audit, {name: stage}, calls)


def _drafts(stage: RewritingStage, answers: list[Answer]) -> list[Draft]:
    written = {a.item_id: {"abstract": a.value, "attempt_id": a.attempt_id} for a in answers}
    return [
        Draft(
            focal_id=target.focal_id,
            candidate_id=target.candidate_id,
            version=version,
            **written.get(item, {}),
        )
        for item, (target, version) in stage.items.items()
    ]
