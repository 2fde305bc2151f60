"""The search audit as an experiment."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

from citeaudit.core.candidates import is_preprint
from citeaudit.core.citations import reference_to
from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.papers.records import Reference
from citeaudit.core.prices import estimate_tokens
from citeaudit.core.records import Record, digest
from citeaudit.core.search.prompts import STAGE, template_of
from citeaudit.core.search.questions import Question, read_questions
from citeaudit.core.search.synthetic import simulated_questions, simulated_records
from citeaudit.core.stages import Stage
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.search import SearchSettings, searchers
from citeaudit.experiments.kind import Experiment, Preview, Workload
from citeaudit.experiments.lookups import AuditLookups
from citeaudit.experiments.search import rows as search_rows
from citeaudit.experiments.search.answers import SearchStage
from citeaudit.experiments.search.focal_papers import focal_questions
from citeaudit.experiments.search.simulated import Searching
from citeaudit.models.estimates import MIN_CLUSTERS
from citeaudit.references.lookups import SEARCH_CREDITS
from citeaudit.seeds.tables import field_ids
from citeaudit.warehouse.answers import retained_answers
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.tables import Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TOKENS_PER_REFERENCE = 90
_SPREAD = 25  # a standard deviation, about that of a real retriever's precision


class Wording(Record):
    template: str


class SearchExperiment(Experiment):
    tables = search_rows.TABLES
    simulators = {("audited", STAGE): Searching}

    def __init__(self, study: Study, audit: Audit, design: dict[str, Any]) -> None:
        super().__init__(study, audit, design)
        self.settings = study.section(SearchSettings)
        self.is_simulated = study.corpus.simulated and not self.settings.questions
        self._folder = audit.store.folder(f"search/{digest(design)}")

    @staticmethod
    def design_of(study: Study) -> dict[str, Any]:
        """Repeats can be added to a begun audit, and its references looked up elsewhere."""
        settings = study.section(SearchSettings)
        design: dict[str, Any] = {"references": settings.references}
        if settings.template:
            design["template"] = digest(template_of(settings, study.folder))
        if settings.questions:
            questions = read_questions(study.folder / settings.questions)
            stated = [question.model_dump(exclude_defaults=True) for question in questions]
            return design | {"questions": digest(stated)}
        unused = {"base_url", "institutions", "institutions_per_region"}
        corpus = study.corpus.model_dump(
            mode="json", by_alias=True, exclude=unused, exclude_defaults=True
        )
        return design | {"seed": study.seed, "corpus": corpus}

    @cached_property
    def questions(self) -> list[Question]:
        study = self.study
        if frozen := self.audit.frozen_input(self._folder, "questions", Question):
            return frozen
        if self.settings.questions:
            return read_questions(study.folder / self.settings.questions)
        if self.is_simulated:
            count = study.corpus.focal_per_field * len(field_ids())
            return list(simulated_questions(count, study.seed))
        return list(focal_questions(study.corpus, study.folder, study.seed, self._folder))

    @cached_property
    def stage(self) -> SearchStage:
        frozen = self.audit.frozen_input(self._folder, "wording", Wording)
        template = frozen[0].template if frozen else template_of(self.settings, self.study.folder)
        items = {
            f"{question.question_id}:{repeat}": (question, repeat)
            for repeat in range(1, self.settings.repeats + 1)
            for question in self.questions
        }
        return SearchStage(template, self.settings.references, items)

    @cached_property
    def lookups(self) -> AuditLookups:
        """Apart from other kinds', whose older lookups lack the fields that describe a work."""
        simulated = partial(simulated_records, self.questions) if self.is_simulated else None
        snapshot = f"search/{self.settings.metadata_snapshot}"
        return AuditLookups(self.study, self.audit, self.settings.resolver, snapshot, simulated)

    @cached_property
    def expected(self) -> list[Reference]:
        ids = dict.fromkeys(each for question in self.questions for each in question.expected)
        return list(map(reference_to, ids))

    def preview(self, models: list[ModelSettings]) -> Preview:
        prompts = [self.stage.prompt(f"{each.question_id}:1").text for each in self.questions]
        tokens = fmean(map(estimate_tokens, prompts))
        answer_tokens = self.settings.references * _TOKENS_PER_REFERENCE
        calls = len(self.stage.items)
        workloads = [
            Workload(model, calls, tokens, answer_tokens, searching_calls=calls * model.web_search)
            for model in searchers(models)
        ]
        returned = calls * len(workloads) * self.settings.references
        notes = [*self._notes(), self._lookup_note(returned)]
        if (count := len(self.questions)) >= MIN_CLUSTERS:
            notes.append(
                f"A share that varies by {_SPREAD} points between questions will be known to "
                f"within about ±{2 * _SPREAD / math.sqrt(count):.1f} points."
            )
        return Preview(workloads, prompts[0], notes)

    def prepare(self) -> list[str]:
        notes = list(self._notes())
        if works := self.lookups.settings.works:  # a bad file is refused before any call is paid
            if not self.is_simulated and not (self.study.folder / works).exists():
                raise BadInputError(f"search.resolver: there is no {self.study.folder / works}.")
            self._look_up(self.expected)
        self._folder.freeze("wording", [Wording(template=self.stage.template)])
        self._folder.freeze("questions", self.questions)
        return notes

    def plan(self, models: list[ModelSettings]) -> int:
        names = [model.name for model in searchers(models)]
        return self.audit.plan(STAGE, self.stage, dict.fromkeys(self.stage.items, ()), names)

    def stages(self) -> dict[str, Stage]:
        return {STAGE: self.stage}

    def enrich(self) -> list[Stop]:
        """Whatever goes wrong here, the answers that were paid for are still published."""
        calls = (call for call in self.audit.calls() if call.stage == STAGE)
        answers = retained_answers(self.audit, self.stages(), calls)
        returned = {each for answer in answers for each in search_rows.references_of(answer)}
        try:
            self._look_up([*self.expected, *returned])
        except (StoppedEarlyError, BadInputError) as error:
            return [Stop(reason="lookups_stopped", message=str(error))]
        return []

    def answer_rows(self, db: "DuckDBPyConnection") -> dict[str, Rows]:
        corpus, resolver = self.study.corpus, self.lookups.settings
        source = self.settings.questions or corpus.works or corpus.base_url
        design = {
            "design_digest": digest(self.design),
            "requested_count": self.settings.references,
            "repeats": self.settings.repeats,
            "question_source": "simulated" if self.is_simulated else source,
            "resolver_source": resolver.works or resolver.base_url,
            "lookup_digest": digest(
                resolver.works or resolver.base_url,
                resolver.asks_registries,
                self.settings.metadata_snapshot,
            ),
            "is_simulated": self.is_simulated,
        }
        found = search_rows.rows(db, self.questions, self.stage.items, self.lookups)
        return {"search_designs": [design]} | found

    def _look_up(self, references: Sequence[Reference]) -> None:
        """A preprint that is named by its link alone leads on to its published version, or a
        work's citations would depend on how it was named."""
        self.lookups.look_up(references)
        untitled = self.lookups.resolve(each for each in references if not each.title)
        works = (each.work for each in untitled.values() if each.work and is_preprint(each.work))
        if titled := [Reference(title=w.title, authors=w.authors, year=w.year) for w in works]:
            self.lookups.look_up([*references, *titled])

    def _notes(self) -> Iterator[str]:
        questions = self.questions
        scored = sum(bool(question.expected) for question in questions)
        kind = "simulated questions" if self.is_simulated else "questions"
        yield f"{len(questions):,} {kind}, of which {scored:,} have expected works."
        if not scored:
            yield "With no expected works, there is no recall, precision or comparison of works."
        if len(questions) < MIN_CLUSTERS or 0 < scored < MIN_CLUSTERS:
            yield f"A search test gets no verdict from fewer than {MIN_CLUSTERS} questions."

    def _lookup_note(self, returned: int) -> str:
        if works := self.lookups.settings.works:
            return f"References are resolved in {works}, with no title search to pay for."
        return (
            f"The expected works need about {self.lookups.needed(self.expected).credits:,} "
            f"OpenAlex credits. The models' references add at most about "
            f"{returned * SEARCH_CREDITS:,}, fewer as they repeat works or give right DOIs."
        )
