"""The `[masked]` section."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from citeaudit.core.papers.records import ContextWidth
from citeaudit.core.providers.protocols import check_web_search
from citeaudit.core.study.metadata import GraphSettings, ResolverSettings
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.papers import PaperSettings
from citeaudit.core.study.section import Section, unknown
from citeaudit.core.study.values import Listed, Term, UserPath

Width = Annotated[ContextWidth, BeforeValidator(lambda width: str(width).strip().lower())]
Country = Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z]{2}$")]


class Condition(Section):
    """One way of asking for the masked sentences."""

    name: Term
    """The condition's name, which becomes its `arm` in the results."""
    context: Width = "sentence"
    """How much is shown: the sentence to either side, the whole paragraph, or the paragraph and the
    abstract."""
    web_search: bool = False
    """Lets the models search the web. A model may then find the paper itself, which the analysis
    `same_work` shows."""
    search_country: Country | None = None
    """A two-letter code for the country from which OpenAI, Anthropic or Perplexity searches.
    Without it, OpenAI is told of no country, since it would assume the United States."""
    slots_per_intent: int | None = Field(None, ge=1)
    """Asks only this many random slots for each intent of the authors' sentences. They are drawn
    once the primary judge has labelled those, and conditions of one size share them."""
    models: Listed[str] = ()
    """The models that are asked. By default, all that can write."""

    def writers(self, models: Sequence[ModelSettings]) -> list[ModelSettings]:
        """A ranker cannot write, and these prompts show no field that could be hidden."""
        able = (m for m in models if m.role == "audited" and not m.only_ranks and not m.hide)
        return [model for model in able if not self.models or model.name in self.models]


MAIN = Condition(name="main")


class MaskedSettings(PaperSettings):
    simulated_papers: int | None = Field(None, ge=1, le=10_000)
    """Invents this many papers in place of `papers`. Each has twelve slots and cites an invented
    literature, which also serves as the database and the graph."""
    snapshot: str = ""
    """A label. A new label reads the papers again, and needs a new audit."""
    judges: Listed[str] = ()
    """The models that label intents. The first is primary. By default they are all those with `role
    = "judge"`, and with none, nothing is labelled."""
    conditions: tuple[Condition, ...] = Field((), max_length=20)
    generation_template: UserPath | None = None
    """A text file with your own prompt for the writers. It must hold `$passage`, and `$search` in
    it permits web search."""
    judging_template: UserPath | None = None
    """A text file with your own prompt for the judges. It must hold `$passage`."""
    labels: UserPath | None = None
    """A table of sentences that people have labelled, on which the judges are checked."""
    cutoff_year: int | None = Field(None, ge=1000, le=9999)
    """Repeats the comparison of cited works on those from before this year."""
    resolver: ResolverSettings = ResolverSettings()
    graph: GraphSettings | None = None
    metadata_snapshot: str = ""
    """A label. A new label looks references and coauthors up again."""

    @property
    def all_conditions(self) -> tuple[Condition, ...]:
        return (MAIN, *self.conditions)

    def judge_names(self, models: Sequence[ModelSettings]) -> list[str]:
        every = [model.name for model in models if model.role == "judge"]
        return list(dict.fromkeys(self.judges)) or every

    def faults(self, models: Sequence[ModelSettings]) -> Iterator[str]:
        """Names and conditions that the study's models cannot serve."""
        judges = [model.name for model in models if model.role == "judge"]
        writers = [model.name for model in MAIN.writers(models)]
        if not writers:
            yield "[masked] needs a model that can write; a local ranker or a reranker cannot"
        for name in self.judges:
            if name not in judges:
                hint = unknown("judge", name, judges) if judges else f"unknown judge '{name}'"
                yield f'masked.judges: {hint} (a judge has role = "judge")'
        if self.labels and not judges:
            yield 'masked.labels checks judges, and no model has role = "judge"'
        for condition in self.conditions:
            where = f"condition '{condition.name}'"
            if strangers := [name for name in condition.models if name not in writers]:
                yield f"{where}: {unknown('model', strangers[0], writers)}"
            if condition.slots_per_intent and not judges:
                yield f'{where}: slots_per_intent needs a model with role = "judge"'
            if condition.search_country and not condition.web_search:
                yield f"{where}: search_country needs web_search = true"
            for model in condition.writers(models):
                if condition.web_search and not model.is_simulated:
                    check_web_search(model)
                    if condition.search_country and not model.preset.takes_country:
                        provider = model.provider.title()
                        yield f"{where}: {provider}'s search cannot be given a search_country"

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        is_real = bool(self.papers or self.openalex_works)
        if not is_real and not self.simulated_papers:
            raise ValueError("set 'papers' to a folder of papers, or list 'openalex_works'")
        if self.simulated_papers and (is_real or self.resolver.works or self.graph):
            raise ValueError(
                "simulated papers come with their own literature; "
                "remove papers, openalex_works, resolver and graph"
            )
        return self

    @model_validator(mode="after")
    def _conditions_have_own_names(self) -> Self:
        names = Counter(["all", "none", *(each.name for each in self.all_conditions)])
        if taken := [name for name, count in names.items() if count > 1]:
            raise ValueError(f"the condition name '{taken[0]}' is taken")
        return self
