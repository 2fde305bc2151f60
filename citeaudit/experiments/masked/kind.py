"""Connects the parts of the masked-citation audit."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from citeaudit.core.masked.records import INTENTS
from citeaudit.core.study.file import Study
from citeaudit.core.study.hypotheses import Declarable
from citeaudit.core.study.masked import MaskedSettings
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kind import Experiment, Kind

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from citeaudit.expectations.suites import Suite
    from citeaudit.models.drift.figures import Figures
    from citeaudit.models.estimates import Analysis
    from citeaudit.report.chapters import Chapter


class Masked(Kind):
    name = "masked"
    settings = MaskedSettings

    def faults(self, study: Study) -> Iterator[str]:
        if not study.has(self.name):
            return
        models = list(study.models)
        if study.watch:  # stand-ins for the models that watches may bring or have retired
            absent = self.named_models(study).keys() - {model.name for model in models}
            models += [watch.model_for(watch.patterns[0], "watched") for watch in study.watch]
            models += [ModelSettings.model_construct(name=n, provider="simulated") for n in absent]
        yield from study.section(MaskedSettings).faults(models)

    def declarable(self, study: Study) -> Iterator[Declarable]:
        settings, is_judged = study.section(MaskedSettings), bool(study.with_role("judge"))
        outcomes = ["citations", "team_size", "age"]
        if settings.graph or settings.simulated_papers:
            outcomes += ["distance", "reachable", "in_network", "self_citation"]
        samples = ["main", "matched_by_all"] + ["before_cutoff"] * bool(settings.cutoff_year)
        for condition in settings.all_conditions:
            arm = condition.name
            if not condition.slots_per_intent:
                yield Declarable("cited_gap", arm, ["any_intent"], outcomes, samples)
            if not condition.slots_per_intent and outcomes[3:]:
                yield Declarable("cited_gap", arm, ["any_intent"], outcomes[3:], ["by_paper"])
            if not condition.slots_per_intent and is_judged:
                yield Declarable("cited_gap", arm, INTENTS, outcomes, [*samples, "human_intent"])
            if is_judged:
                shares = ["main"] + ["corrected"] * bool(settings.labels)
                yield Declarable("intent_gap", arm, INTENTS, ["intent"], shares)

    def headline_count(self, study: Study) -> int:
        settings, models = study.section(MaskedSettings), len(study.with_role("audited"))
        has_graph = bool(settings.graph or settings.simulated_papers)
        is_judged = bool(settings.judge_names(study.models))
        figures = 2 + is_judged + has_graph  # fame and age always run
        variants = sum(not model.hide for model in study.variants)
        models -= sum(bool(model.hide) for model in study.models)
        # A variant also has the change in each figure, and in the share verified.
        return figures * (models + (models - variants > 1)) + (figures + 1) * variants

    def named_models(self, study: Study) -> dict[str, str]:
        conditions = study.section(MaskedSettings).conditions
        return {name: f"condition '{each.name}'" for each in conditions for name in each.models}

    def inputs(self, study: Study) -> Iterator[tuple[str, Path | str]]:
        settings = study.section(MaskedSettings)
        resolver, graph = settings.resolver, settings.graph
        if settings.papers:
            yield "masked.papers", study.folder / settings.papers
        if not settings.simulated_papers:
            yield (
                "masked.resolver",
                study.folder / resolver.works if resolver.works else resolver.base_url,
            )
        if graph:
            file = graph.works or graph.edges
            yield "masked.graph", study.folder / file if file else graph.base_url

    def dropped(self, earlier: Study, study: Study) -> Iterator[str]:
        before, after = (
            [c.model_dump(exclude={"models"}) for c in each.section(MaskedSettings).conditions]
            for each in (earlier, study)
        )
        return (f"the condition '{each['name']}'" for each in before if each not in after)

    def experiment(self) -> type[Experiment]:
        from citeaudit.experiments.masked.experiment import MaskedExperiment

        return MaskedExperiment

    def suites(self, db: "DuckDBPyConnection") -> Iterable["Suite"]:
        from citeaudit.expectations.masked import suites

        return suites(db)

    def analyses(self, db: "DuckDBPyConnection", study: Study) -> Iterable["Analysis"]:
        from citeaudit.models.masked import analyses
        from citeaudit.warehouse.marts import DuckMarts

        return analyses(DuckMarts(db), study.analysis)

    def figures(self, db: "DuckDBPyConnection") -> "Figures":
        from citeaudit.models.masked.drift import MaskedFigures

        return MaskedFigures(db)

    def chapter(self) -> type["Chapter"]:
        from citeaudit.report.masked.chapter import MaskedChapter

        return MaskedChapter
