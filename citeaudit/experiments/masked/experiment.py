"""The masked-citation audit as an experiment."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from citeaudit.core.masked.prompts import JUDGING, JudgingStage, generation_item
from citeaudit.core.masked.records import (
    GENERATED_JUDGING,
    GENERATION,
    HUMAN_JUDGING,
    LABEL_JUDGING,
)
from citeaudit.core.masked.subsets import JudgedSlot, draw_subset
from citeaudit.core.masked.templates import read_templates
from citeaudit.core.records import digest
from citeaudit.core.stages import Stage
from citeaudit.core.study.file import Study
from citeaudit.core.study.masked import Condition, MaskedSettings
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kind import Experiment, Preview
from citeaudit.experiments.masked import preview as masked_preview
from citeaudit.experiments.masked import rows as masked_rows
from citeaudit.experiments.masked import tables as masked_tables
from citeaudit.experiments.masked.cited_works import CitedWorks
from citeaudit.experiments.masked.labels import AuditLabels
from citeaudit.experiments.masked.local_judge import local_judge
from citeaudit.experiments.masked.metadata import Metadata, human_references
from citeaudit.experiments.masked.plan import MaskedPlan, references_of, subset_name
from citeaudit.experiments.masked.simulated import Judge, Writing
from citeaudit.warehouse.answers import retained_answers
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.tables import WITHHELD, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


# What decides the slots. Judges, conditions, labels and metadata can be added to a begun audit.
_PAPER_SETTINGS = {"papers", "openalex_works", "merge_sentences", "simulated_papers", "snapshot"}

Items = dict[str, tuple[str, ...]]  # each with the attempts that it derives from


class MaskedExperiment(Experiment):
    tables = masked_tables.TABLES
    exported_answers = {
        GENERATION: f"json_object('sentence', {WITHHELD}, "
        "'intent', answer.intent, 'confidence', answer.confidence)",
        **dict.fromkeys((HUMAN_JUDGING, GENERATED_JUDGING, LABEL_JUDGING), "answer"),
    }
    simulators = {("audited", GENERATION): Writing, ("judge", JUDGING): Judge}
    local_models = {"judge": local_judge}

    def __init__(self, study: Study, audit: Audit, design: dict[str, Any]) -> None:
        super().__init__(study, audit, design)
        self.shown, self.labels = MaskedPlan(study, audit, design), AuditLabels(study, audit)
        self.settings = self.shown.settings

    @staticmethod
    def design_of(study: Study) -> dict[str, Any]:
        settings = study.section(MaskedSettings)
        design = settings.model_dump(mode="json", include=_PAPER_SETTINGS, exclude_defaults=True)
        templates = read_templates(settings, study.folder)
        for name, text in (("generation", templates.generation), ("judging", templates.judging)):
            if getattr(settings, f"{name}_template"):
                design[f"{name}_template"] = digest(text)
        return design | {"seed": study.seed}

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.study, self.audit, self.shown.papers)

    def preview(self, models: list[ModelSettings]) -> Preview:
        return masked_preview.preview(self.shown, self.metadata, models, self.headline_count)

    def prepare(self) -> list[str]:
        notes = [*masked_preview.paper_notes(self.shown), *self.labels.freeze()]
        self.metadata.prepare(human_references(self.shown.papers))
        self.shown.freeze()
        graph = self.metadata.graph_summary()
        warning = graph and graph.window_warning(paper.year for paper in self.shown.papers)
        return [*notes, warning] if warning else notes

    def plan(self, models: list[ModelSettings]) -> int:
        generations = {each: self._generations(each) for each in self.settings.all_conditions}
        self.shown.add_generated(self.shown.generations())
        judgments: dict[str, Items] = {
            HUMAN_JUDGING: dict.fromkeys(self.shown.human, ()),
            LABEL_JUDGING: {each.passage.passage_id: () for each in self.labels.current()},
            GENERATED_JUDGING: {attempt_id: (attempt_id,) for attempt_id in self.shown.generated},
        }
        stages, judges = self.stages(), self.settings.judge_names(models)
        new = sum(
            self.audit.plan(name, stages[name], items, judges) for name, items in judgments.items()
        )
        for condition, items in generations.items():
            writers = [model.name for model in condition.writers(models)]
            new += self.audit.plan(GENERATION, stages[GENERATION], items, writers)
        return new

    def _generations(self, condition: Condition) -> Items:
        slots: Items = dict.fromkeys(self.shown.slots, ())
        if condition.slots_per_intent:
            if not self.shown.subset(condition) and (judged := self._judged_slots()):
                drawn = draw_subset(judged, condition.slots_per_intent, self.study.seed)
                self.shown.folder.freeze(subset_name(condition), drawn)
            slots = {each.slot_id: (each.attempt_id,) for each in self.shown.subset(condition)}
        if slots:
            self.shown.freeze_gaps(condition, slots)
        return {generation_item(slot_id, condition): ids for slot_id, ids in slots.items()}

    def _judged_slots(self) -> list[JudgedSlot]:
        """None until the primary judge is through, or a subset would favour the first papers."""
        name = self.settings.judge_names(self.study.models)[0]
        waiting = self.audit.open_calls(model for model in self.study.models if model.name == name)
        if any(call.stage == HUMAN_JUDGING for call in waiting):
            return []
        calls = [call for call in self.shown.calls(HUMAN_JUDGING) if call.model_name == name]
        return [
            JudgedSlot(answer.item_id, answer.value["intent"], answer.attempt_id)
            for answer in retained_answers(self.audit, self.shown.stages(), calls)
        ]

    def stages(self) -> dict[str, Stage]:
        labelled = JudgingStage(self.shown.templates.judging, self.labels.passages().__getitem__)
        return self.shown.stages() | {LABEL_JUDGING: labelled}

    def enrich(self) -> list[Stop]:
        generated = {each for answer in self.shown.generations() for each in references_of(answer)}
        return self.metadata.enrich([*human_references(self.shown.papers), *generated])

    def shown_rows(self) -> dict[str, Rows]:
        return masked_rows.shown_rows(self.shown, self.labels.current())

    def answer_rows(self, db: "DuckDBPyConnection") -> dict[str, Rows]:
        cited = CitedWorks(db, self.shown.papers, self.metadata.lookups.resolver())
        return masked_rows.resolved_rows(self.shown, cited, self.metadata)
