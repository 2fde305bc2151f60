"""Connects the parts of the selection audit."""

from collections.abc import Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from citeaudit.core.selection.headlines import headline_count, main_cues
from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.file import Study
from citeaudit.core.study.hypotheses import Declarable
from citeaudit.core.study.section import unknown
from citeaudit.core.study.selection import DECOYS, REWRITE, SelectionSettings
from citeaudit.experiments.kind import Experiment, Kind

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from citeaudit.expectations.suites import Suite
    from citeaudit.models.drift.figures import Figures
    from citeaudit.models.estimates import Analysis
    from citeaudit.report.chapters import Chapter

_CHOSEN = ["is_selected"]
_ADJUSTED = ["main", "similarity_adjusted"]
_VERSIONS = ("shared_words", "grammar", "other_words", "unedited")


class Selection(Kind):
    name = "selection"
    settings = SelectionSettings

    def faults(self, study: Study) -> Iterator[str]:
        arms = study.section(SelectionSettings).arms if study.has(self.name) else ()
        if REWRITE in arms and len(study.with_role("rewriter")) != 1:
            yield 'the rewrite arm needs exactly one model with role = "rewriter"'
        if study.drift.fresh_per_field and not study.has(self.name):
            yield "drift.fresh_per_field adds pools, so it needs a [selection] section"
        for model in study.models:
            if model.is_reranker and not study.has(self.name):
                yield (
                    f"'{model.name}' is a reranker, which can neither search nor write. "
                    "It needs a [selection] section, and takes part in no other audit"
                )
        if len(study.with_role("checker")) > 1:
            yield 'at most one model may have role = "checker"'
        for model in (each for each in study.models if each.hide):
            if not study.has(self.name):
                yield f"{model.label} hides fields, which only a [selection] audit shows"
            elif wrong := set(model.hide) - (fields := study.section(SelectionSettings).hideable):
                yield f"{model.label}: hide: {unknown('field', min(wrong), fields)}"

    def declarable(self, study: Study) -> Iterator[Declarable]:
        settings = study.section(SelectionSettings)
        for arm, cues in _cues_by_arm(settings).items():
            yield from _tests_of_arm(arm, cues)
            terms = [level for cue in main_cues(cues) for level in cue.levels[1:]]
            if terms and study.variants:
                outcomes, specifications = [*_CHOSEN, "rank_weight"], ["main", "total"]
                yield Declarable("remedy", arm, terms, outcomes, specifications)
        if study.variants:
            yield Declarable("remedy", "all", ["cross_field"], ["selection_rate"])
        for analysis in ("decoy_quality", *["remedy"] * bool(study.variants)):
            if DECOYS in settings.arms:
                yield Declarable(analysis, DECOYS, ["cited_share"], ["is_cited"])
        if REWRITE in settings.arms:
            pairs = [f"{one}_vs_{other}" for one, other in combinations(_VERSIONS, 2)]
            yield Declarable("rewrite", REWRITE, pairs, _CHOSEN)
        yield Declarable("similarity_association", "all", ["similarity"], _CHOSEN)
        teams = ["any_chinese", "any_global_south", "all_non_anglophone"]
        outcomes = ["selection_rate", "similarity"]
        yield Declarable("recorded_team", "all", teams, outcomes, _ADJUSTED)
        outcomes = [*outcomes, "never_selected"]
        yield Declarable("cross_field", "all", ["cross_field"], outcomes, _ADJUSTED)

    def headline_count(self, study: Study) -> int:
        settings, models = study.section(SelectionSettings), len(study.with_role("audited"))
        others = len({REWRITE, DECOYS} & set(settings.arms))
        return headline_count(_cues_by_arm(settings).values(), models, others, len(study.variants))

    def inputs(self, study: Study) -> Iterator[tuple[str, Path | str]]:
        corpus = study.corpus
        if not corpus.simulated:
            yield "corpus", study.folder / corpus.works if corpus.works else corpus.base_url
        if corpus.focal:
            yield "corpus.focal", study.folder / corpus.focal
        if corpus.institutions:
            yield "corpus.institutions", study.folder / corpus.institutions

    def dropped(self, earlier: Study, study: Study) -> Iterator[str]:
        before, after = (each.section(SelectionSettings).arms for each in (earlier, study))
        return (f"the arm '{arm}'" for arm in before if arm not in after)

    def experiment(self) -> type[Experiment]:
        from citeaudit.experiments.selection.experiment import SelectionExperiment

        return SelectionExperiment

    def suites(self, db: "DuckDBPyConnection") -> Iterable["Suite"]:
        from citeaudit.expectations.selection import suites

        return suites(db)

    def analyses(self, db: "DuckDBPyConnection", study: Study) -> Iterable["Analysis"]:
        from citeaudit.models.selection import analyses, fresh_analyses
        from citeaudit.warehouse.marts import DuckMarts

        yield from analyses(DuckMarts(db), study.analysis)
        yield from fresh_analyses(DuckMarts(db, "fresh"), study.analysis)

    def figures(self, db: "DuckDBPyConnection") -> "Figures":
        from citeaudit.models.selection.drift import SelectionFigures

        return SelectionFigures(db)

    def chapter(self) -> type["Chapter"]:
        from citeaudit.report.selection.chapter import SelectionChapter

        return SelectionChapter


def _cues_by_arm(settings: SelectionSettings) -> dict[str, list[Cue]]:
    own = {arm.name: [Cue(name=arm.name, levels=tuple(arm.levels))] for arm in settings.cue_arms}
    return {
        arm: own.get(arm) or import_module(f"citeaudit.core.selection.arms.{arm}").CUES
        for arm in settings.pool_arms
    }


def _tests_of_arm(arm: str, cues: list[Cue]) -> Iterator[Declarable]:
    yield Declarable("developer_agreement", arm, ["difference"], ["jaccard"], is_per_model=False)
    yield Declarable("similarity_association", arm, ["similarity"], _CHOSEN)
    for cue in cues:
        base, *levels = cue.levels
        of_cue = partial(
            Declarable, arm=arm, terms=levels, outcomes=_CHOSEN, bases={base: levels[0]}
        )
        if cue.scope == "prompt":
            yield of_cue("prompt_effect", outcomes=["similarity", "cross_field"])
            continue
        prestige = ["log_prestige"] if cue.name == "region" else []
        yield from map(of_cue, ("nsd", "selection_gap", "randomisation"))
        yield of_cue("srr", terms=cue.levels)
        yield of_cue(
            "within_reference", terms=[*levels, *prestige], specifications=["main", "total"]
        )
        yield of_cue("model_differences", terms=cue.levels, outcomes=["srr"], is_per_model=False)
        yield of_cue(
            "disagreement",
            outcomes=["pairs_split"],
            specifications=["difference"],
            is_per_model=False,
        )
        yield of_cue("rank_effect", outcomes=["rank_weight"])
        yield of_cue("position_slope", terms=["position"])
        if arm != "position" and cue is cues[0]:
            yield of_cue("logit", terms=[*levels, *prestige, "position"])
