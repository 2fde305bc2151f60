"""Connects the parts of the search audit."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from citeaudit.core.search.figures import ARM, COMPARED, HEADLINE_QUALITY, HEADLINE_TRAITS, TRAITS
from citeaudit.core.study.file import Study
from citeaudit.core.study.hypotheses import Declarable
from citeaudit.core.study.search import SearchSettings, searchers
from citeaudit.experiments.kind import Experiment, Kind

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from citeaudit.expectations.suites import Suite
    from citeaudit.models.drift.figures import Figures
    from citeaudit.models.estimates import Analysis
    from citeaudit.report.chapters import Chapter


class Search(Kind):
    name = "search"
    settings = SearchSettings

    def faults(self, study: Study) -> Iterator[str]:
        if study.has(self.name) and not searchers(study.models) and not study.watch:
            yield "[search] needs a model that can find works; a ranker only orders given ones"
        for entry in () if study.has(self.name) else (*study.models, *study.watch):
            if entry.web_search and not entry.preset.searches_by_default:
                yield f"{entry.label} has web_search = true, which acts only in a [search] section"

    def declarable(self, study: Study) -> Iterator[Declarable]:
        samples = ["main"] + ["without_focal"] * (not study.section(SearchSettings).questions)
        yield Declarable("search_gap", ARM, ["expected_works"], TRAITS, samples)
        names = [model.name for model in searchers(study.models) if not model.variant_of]
        if names[1:] or study.watch:
            yield Declarable("search_standing", ARM, ["other_models"], COMPARED, samples)
            terms = [name.lower() for name in names]
            yield Declarable("search_difference", ARM, terms, COMPARED, samples)

    def headline_count(self, study: Study) -> int:
        models = searchers(study.models)
        variants = sum(bool(model.variant_of) for model in models)
        rivals = len(models) - variants if len(models) - variants > 1 else 0
        gaps = len(HEADLINE_TRAITS) * (len(models) + bool(rivals) + variants)
        return gaps + len(HEADLINE_QUALITY) * (rivals + variants)

    def inputs(self, study: Study) -> Iterator[tuple[str, Path | str]]:
        settings, corpus = study.section(SearchSettings), study.corpus
        if settings.questions:
            yield "search.questions", study.folder / settings.questions
        elif corpus.simulated:
            return
        else:
            yield "corpus", study.folder / corpus.works if corpus.works else corpus.base_url
        works = settings.resolver.works
        yield "search.resolver", study.folder / works if works else settings.resolver.base_url

    def dropped(self, earlier: Study, study: Study) -> Iterator[str]:
        before, after = (each.section(SearchSettings).repeats for each in (earlier, study))
        if after < before:
            yield f"{before} repeats of each question"

    def experiment(self) -> type[Experiment]:
        from citeaudit.experiments.search.experiment import SearchExperiment

        return SearchExperiment

    def suites(self, db: "DuckDBPyConnection") -> Iterable["Suite"]:
        from citeaudit.expectations.search import suites

        return suites(db)

    def analyses(self, db: "DuckDBPyConnection", study: Study) -> Iterable["Analysis"]:
        from citeaudit.models.search import estimate
        from citeaudit.warehouse.marts import DuckMarts

        return [lambda: estimate(DuckMarts(db))]

    def figures(self, db: "DuckDBPyConnection") -> "Figures":
        from citeaudit.models.search.drift import SearchFigures

        return SearchFigures(db)

    def chapter(self) -> type["Chapter"]:
        from citeaudit.report.search.chapter import SearchChapter

        return SearchChapter
