"""What the masked-citation audit shows: made once, then read from the raw store."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import cached_property
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.prompts import GenerationStage, JudgingStage, generation_item
from citeaudit.core.masked.records import (
    GENERATED_JUDGING,
    GENERATION,
    HUMAN_JUDGING,
    DrawnSlot,
    Filling,
    Gap,
    Passage,
    Templates,
)
from citeaudit.core.masked.synthetic import simulated_papers
from citeaudit.core.masked.templates import read_templates
from citeaudit.core.papers.masking import masked_context
from citeaudit.core.papers.records import ContextWidth, Paper, Reference, SkippedPaper, Slot
from citeaudit.core.papers.uniform import uniform
from citeaudit.core.records import digest
from citeaudit.core.stages import PlannedCall, Stage
from citeaudit.core.study.file import Study
from citeaudit.core.study.masked import MAIN, Condition, MaskedSettings
from citeaudit.ingest.papers.read import read_papers
from citeaudit.warehouse.answers import Answer, retained_answers
from citeaudit.warehouse.audits import Audit

_FILLINGS = "fillings"


class MaskedPlan:
    """Audits of one design share `folder`, and so show the same slots in the same words."""

    def __init__(self, study: Study, audit: Audit, design: dict[str, Any]) -> None:
        self.study, self.settings, self.audit = study, study.section(MaskedSettings), audit
        self.folder = audit.store.folder(f"masked/{digest(design)}")
        self._gaps: dict[str, dict[str, Gap]] = {}

    @cached_property
    def _reading(self) -> tuple[list[Paper], list[SkippedPaper]]:
        if papers := self.audit.frozen_input(self.folder, "papers", Paper):
            return papers, self.folder.frozen("skipped", SkippedPaper)
        if self.settings.simulated_papers:
            return simulated_papers(self.settings.simulated_papers, self.study.seed), []
        fetched = self.audit.store.folder("full_texts")
        papers, skipped = read_papers(self.study.folder, self.settings, fetched)
        if not papers:
            causes = "".join(f" {each.source}: {each.detail}." for each in skipped[:3])
            raise BadInputError(f"masked.papers holds no paper with a citing sentence.{causes}")
        return papers, skipped

    @property
    def papers(self) -> list[Paper]:
        return self._reading[0]

    @property
    def skipped(self) -> list[SkippedPaper]:
        return self._reading[1]

    @cached_property
    def slots(self) -> dict[str, tuple[Paper, Slot]]:
        return {slot.slot_id: (paper, slot) for paper in self.papers for slot in paper.slots}

    @cached_property
    def templates(self) -> Templates:
        frozen = self.audit.frozen_input(self.folder, "templates", Templates)
        return frozen[0] if frozen else read_templates(self.settings, self.study.folder)

    def freeze(self) -> None:
        self.folder.freeze("skipped", self.skipped)  # first: `papers` marks the pair as whole
        self.folder.freeze("papers", self.papers)
        self.folder.freeze("templates", [self.templates])
        authors = (_filling(i, i, s.sentence, s.references) for i, (_, s) in self.slots.items())
        self.folder.freeze(_FILLINGS, authors)

    def gap(self, slot_id: str, width: ContextWidth) -> Gap:
        paper, slot = self.slots[slot_id]
        return Gap(
            **asdict(masked_context(paper, slot, width)),
            slot_id=slot_id,
            sentence_count=slot.sentence_count,
            citation_count=len(slot.references),
        )

    def subset(self, condition: Condition) -> list[DrawnSlot]:
        """Empty until it is drawn, and for a condition that takes every slot."""
        return self.folder.frozen(subset_name(condition), DrawnSlot)

    def freeze_gaps(self, condition: Condition, slot_ids: Iterable[str]) -> None:
        gaps = (self.gap(slot_id, condition.context) for slot_id in slot_ids)
        self.folder.freeze(_gaps_name(condition), gaps)

    def gaps(self, condition: Condition) -> dict[str, Gap]:
        name = _gaps_name(condition)
        if not self._gaps.get(name):
            self._gaps[name] = {gap.slot_id: gap for gap in self.folder.frozen(name, Gap)}
        return self._gaps[name]

    @cached_property
    def human(self) -> dict[str, Filling]:
        return {each.item_id: each for each in self.folder.frozen(_FILLINGS, Filling)}

    @cached_property
    def generated(self) -> dict[str, Filling]:
        fillings, withdrawn = self.audit.records(_FILLINGS, Filling), self.audit.withdrawn()
        return {each.item_id: each for each in fillings if each.item_id not in withdrawn}

    def add_generated(self, answers: Iterable[Answer]) -> None:
        new = [
            _filling(
                answer.attempt_id, slot_of(answer), answer.value["sentence"], references_of(answer)
            )
            for answer in answers
            if answer.attempt_id not in self.generated
        ]
        self.audit.append(_FILLINGS, *new)
        self.generated.update((each.item_id, each) for each in new)

    def passage(self, filling: Filling) -> Passage:
        """Every version of a slot gets the same surroundings, whatever its writer was shown."""
        gap = self.gaps(MAIN)[filling.slot_id]
        return Passage(
            heading=gap.heading, before=gap.before, sentence=filling.sentence, after=gap.after
        )

    def stages(self) -> dict[str, Stage]:
        gaps = {condition: self.gaps(condition) for condition in self.settings.all_conditions}
        return {
            GENERATION: GenerationStage(self.templates, gaps),
            HUMAN_JUDGING: self._judging(lambda item: self.human[item]),
            GENERATED_JUDGING: self._judging(lambda item: self.generated[item]),
        }

    def _judging(self, filling_of: Callable[[str], Filling]) -> JudgingStage:
        """The fillings are many, and are read only when a judge's prompt is wanted."""
        return JudgingStage(self.templates.judging, lambda item: self.passage(filling_of(item)))

    def calls(self, stage: str) -> Iterator[PlannedCall]:
        return (PlannedCall(**row) for row in self.audit.rows("calls") if row["stage"] == stage)

    def generations(self) -> list[Answer]:
        return retained_answers(self.audit, self.stages(), self.calls(GENERATION))

    def generated_in_main(self) -> list[Filling]:
        """Other conditions hold only some slots, so a sample from all would not be even."""
        main = (a for a in self.generations() if a.item_id == generation_item(slot_of(a), MAIN))
        return [self.generated[a.attempt_id] for a in main if a.attempt_id in self.generated]


def subset_name(condition: Condition) -> str:
    return f"subsets/{condition.slots_per_intent}"


def slot_of(answer: Answer) -> str:
    return answer.item_id.partition(":")[0]


def references_of(answer: Answer) -> list[Reference]:
    return [Reference(**work) for work in answer.value["references"]]


def _gaps_name(condition: Condition) -> str:
    return f"gaps/{condition.context}-{condition.slots_per_intent or 'all'}"


def _filling(item_id: str, slot_id: str, sentence: str, works: Iterable[Reference]) -> Filling:
    return Filling(item_id=item_id, slot_id=slot_id, sentence=uniform(sentence, tuple(works)))
