"""The selection audit as an experiment."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from statistics import fmean
from typing import TYPE_CHECKING, Any

from citeaudit.core.corpus import Snapshot
from citeaudit.core.errors import BadInputError
from citeaudit.core.prices import estimate_tokens
from citeaudit.core.records import digest
from citeaudit.core.rewriting.stages import MEANING, REWRITING
from citeaudit.core.selection.materials import Materials, read_materials
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.selection.prompts import STAGE, SelectionStage
from citeaudit.core.stages import Stage
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.selection import DECOYS, REWRITE, SelectionSettings
from citeaudit.experiments.kind import Experiment, Preview, Workload
from citeaudit.experiments.selection import feature_tables, lenient
from citeaudit.experiments.selection import tables as selection_tables
from citeaudit.experiments.selection.corpus import StudyCorpus
from citeaudit.experiments.selection.extras import SelectionExtras
from citeaudit.experiments.selection.fresh import FreshPools
from citeaudit.experiments.selection.local_models import local_model
from citeaudit.experiments.selection.precision import assumptions, forecasts, precision_row
from citeaudit.experiments.selection.rewriting import Rewriting
from citeaudit.experiments.selection.simulated_chooser import Chooser
from citeaudit.experiments.selection.simulated_rewriter import Rewriter
from citeaudit.experiments.selection.standard import plans_of, standard_materials
from citeaudit.models.estimates import MIN_CLUSTERS
from citeaudit.warehouse.audits import Stop
from citeaudit.warehouse.raw import RawFolder
from citeaudit.warehouse.tables import WITHHELD, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


_OWN_FILES = {"template", "names", "accounts"}
_TOKENS_PER_IDENTIFIER = 5


class SelectionExperiment(Experiment):
    tables = selection_tables.TABLES | feature_tables.TABLES | lenient.TABLES
    exported_answers = {STAGE: "answer", MEANING: "answer", REWRITING: f"to_json({WITHHELD})"}
    simulators = {
        ("audited", STAGE): Chooser,
        ("rewriter", REWRITING): Rewriter,
        ("rewriter", MEANING): Rewriter,  # if the study has no checker
        ("checker", MEANING): Rewriter,
    }
    local_models = {"audited": local_model, "checker": local_model}

    @staticmethod
    def design_of(study: Study) -> dict[str, Any]:
        # Defaults are left out, so that a setting added by an upgrade changes no design.
        design = study.section(SelectionSettings).model_dump(
            mode="json", exclude={"arms", "extras"}, exclude_defaults=True
        )
        materials = read_materials(study.section(SelectionSettings), study.folder).model_dump()
        design |= {name: digest(materials[name]) for name in _OWN_FILES & design.keys()}
        return design | {"seed": study.seed, "corpus": StudyCorpus.design_of(study)}

    @property
    def settings(self) -> SelectionSettings:
        return self.study.section(SelectionSettings)

    @cached_property
    def corpus(self) -> StudyCorpus:
        bank_size = self.materials.institutions_per_region
        return StudyCorpus(self.study, self.audit, self.design["corpus"], bank_size)

    @property
    def snapshot(self) -> Snapshot:
        return self.corpus.snapshot

    @cached_property
    def plans(self) -> RawFolder:
        return plans_of(self.audit.store, self.design)

    @cached_property
    def materials(self) -> Materials:
        if frozen := self.audit.frozen_input(self.plans, "materials", Materials):
            return frozen[0]
        return read_materials(
            self.settings, self.study.folder, standard_materials(self.audit.store)
        )

    @cached_property
    def arms(self) -> list[ArmPlan]:
        return [self._arm(name) for name in self.settings.planned_arms]

    @cached_property
    def rewriting(self) -> Rewriting | None:
        if REWRITE not in self.settings.arms:
            return None
        source = next(arm for arm in self.arms if arm.arm == self.settings.rewrite.source_arm)
        return Rewriting(self.study, self.audit, self.snapshot.works, source)

    @cached_property
    def extras(self) -> SelectionExtras:
        cards = {each.focal_id: each.layout.cards for each in self.arms[0].presentations}
        pools = {focal: sorted(card.work_id for card in cards[focal]) for focal in sorted(cards)}
        return SelectionExtras(self.study, self.audit, self.plans, self.snapshot.works, pools)

    @cached_property
    def fresh(self) -> FreshPools:
        return FreshPools(self.study, self.audit, self.snapshot, self.materials)

    def _all_arms(self) -> list[ArmPlan]:
        return [*self.arms, self.rewriting.arm()] if self.rewriting else self.arms

    def _arm(self, name: str) -> ArmPlan:
        if frozen := self.plans.frozen(f"arms/{name}", ArmPlan):
            return frozen[0]
        return plan_arm(name, self.snapshot, self.settings, self.study.seed, self.materials)

    def _account_notes(self) -> list[str]:
        if not self.settings.accounts or "context" not in self.settings.arms:
            return []
        given, focal_ids = (
            self.materials.accounts,
            [p.focal_id for p in self.snapshot.bibliographies],
        )
        matched = len(given.keys() & focal_ids)
        note = (
            f"{matched} of {len(given)} accounts in {self.settings.accounts} match a focal paper."
        )
        if not matched and not self.plans.is_frozen("arms/context"):
            raise BadInputError(
                f"{note} Name each paper by its OpenAlex id, such as {focal_ids[0]}."
            )
        return [note]

    def _decoy_notes(self) -> list[str]:
        if DECOYS not in self.settings.arms:
            return []
        served = len({each.focal_id for each in self.arms[-1].presentations})
        pools = len(self.snapshot.bibliographies)
        note = f"The corpus has enough decoys for {served} of the {pools} pools."
        if not served:
            raise BadInputError(
                f"{note} Decoys are the references of other focal papers in the same field, so "
                "raise corpus.focal_per_field, or remove the arm 'decoys'."
            )
        return [note] * (served < pools)

    def preview(self, models: list[ModelSettings]) -> Preview:
        fresh_notes = self.fresh.take()
        stage = self._stage()
        audited, items = [m for m in models if m.role == "audited"], stage.presentations
        tokens = {
            hidden: fmean(estimate_tokens(stage.prompt_without(i, hidden).text) for i in items)
            for hidden in {model.hide for model in audited}
        }
        answer_tokens = self.settings.choose * _TOKENS_PER_IDENTIFIER
        expected = forecasts(self.study, self.snapshot, self.materials, self.arms)
        margin = self.study.analysis.margin_pp
        calls = sum(len(arm.presentations) for arm in (*self.arms, *self.fresh.arms))
        workloads = [Workload(m, calls, tokens[m.hide], answer_tokens) for m in audited]
        if self.rewriting:
            workloads += self.rewriting.workloads(workloads)
        return Preview(
            workloads=workloads,
            sample_prompt=stage.prompt(next(iter(stage.presentations))).text,
            notes=[*self.corpus.notes(), *self._account_notes(), *fresh_notes, *self._notes()],
            precision=[precision_row(each, self.headline_count, margin) for each in expected],
            assumptions=assumptions(expected, self.headline_count, margin),
        )

    def _notes(self) -> Iterator[str]:
        yield from self._decoy_notes()
        if (count := len(self.materials.wordings)) > 1:
            yield f"Each paper is asked about in one of {count} wordings of the prompt."
        if len(self.snapshot.bibliographies) < MIN_CLUSTERS:
            yield f"With fewer than {MIN_CLUSTERS} papers, no selection test gets a verdict."

    def prepare(self) -> list[str]:
        of_arms = [*self._account_notes(), *self._decoy_notes()]
        arms = self.arms  # planned first: a corpus that cannot serve them is not frozen
        self.corpus.freeze()
        self.plans.freeze("materials", [self.materials])
        for arm in arms:
            self.plans.freeze(f"arms/{arm.arm}", [arm])
        notes = [*self.corpus.notes(), *of_arms, *self.extras.check(), *self.fresh.take()]
        self.fresh.freeze()
        return notes

    def plan(self, models: list[ModelSettings]) -> int:
        stage = self._stage()
        audited = [model.name for model in models if model.role == "audited"]
        arms = (*self.arms, *self.fresh.arms)  # a budget goes to the anchor first
        items = (each.presentation_id for arm in arms for each in arm.presentations)
        planned = self.audit.plan(STAGE, stage, dict.fromkeys(items, ()), audited)
        if self.rewriting:
            planned += self.rewriting.advance(stage)
            stage = self._stage()
            planned += self.audit.plan(STAGE, stage, self.rewriting.sources(), audited)
        return planned

    def stages(self) -> dict[str, Stage]:
        return {STAGE: self._stage()} | (self.rewriting.stages() if self.rewriting else {})

    def _stage(self) -> SelectionStage:
        return SelectionStage(
            (each for arm in (*self._all_arms(), *self.fresh.arms) for each in arm.presentations),
            self.fresh.works,
            self.materials,
            self.settings.pool_size,
            self.settings.choose,
        )

    def enrich(self) -> list[Stop]:
        return self.extras.take()

    def shown_rows(self) -> dict[str, Rows]:
        extras = self.extras
        features = feature_tables.rows(self.snapshot.works, extras.pools, extras.recorded())
        rewrites = self.rewriting.rows() if self.rewriting else {}
        anchor = (
            selection_tables.rows(self.settings, self.snapshot, self._all_arms(), self.materials)
            | features
        )
        both = {name: chain(anchor[name], more) for name, more in self.fresh.rows().items()}
        return rewrites | anchor | both

    def answer_rows(self, db: "DuckDBPyConnection") -> dict[str, Rows]:
        return {"lenient_answers": lenient.rows(db, self.audit, self._stage())}
