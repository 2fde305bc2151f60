"""What `plan` says of a masked-citation audit, and what `run` says of its papers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import ceil
from statistics import fmean

from citeaudit.core.masked.labels import read_labels
from citeaudit.core.masked.prompts import GenerationStage, JudgingStage
from citeaudit.core.masked.records import INTENTS, Passage
from citeaudit.core.prices import estimate_tokens
from citeaudit.core.providers.cautions import search_cautions
from citeaudit.core.stages import Prompt
from citeaudit.core.study.masked import MAIN, Condition
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kind import Preview, Workload
from citeaudit.experiments.masked.metadata import Metadata, human_references
from citeaudit.experiments.masked.plan import MaskedPlan
from citeaudit.models.estimates import MIN_CLUSTERS
from citeaudit.models.masked.power import POWER, detectable_gap
from citeaudit.references.lookups import SEARCH_CREDITS

_SAMPLED_SLOTS = 300
_TOKENS_PER_SENTENCE = 60
_TOKENS_PER_REFERENCE = 90
_TOKENS_PER_JUDGMENT = 10


def preview(
    plan: MaskedPlan, metadata: Metadata, models: list[ModelSettings], headline_count: int
) -> Preview:
    settings = plan.settings
    sample = list(plan.slots)[:: ceil(len(plan.slots) / _SAMPLED_SLOTS)]
    slots = [slot for _, slot in plan.slots.values()]
    works_per_slot = fmean(len(slot.references) for slot in slots)
    answer_tokens = works_per_slot * _TOKENS_PER_REFERENCE
    answer_tokens += fmean(slot.sentence_count for slot in slots) * _TOKENS_PER_SENTENCE
    prompts = {each: _generation_prompts(plan, each, sample) for each in settings.all_conditions}

    workloads = []
    for writer in MAIN.writers(models):
        calls = {each: _size(plan, each) for each in prompts if each.writers([writer])}
        tokens = fmean([_tokens(prompts[each]) for each in calls], list(calls.values()))
        searching = sum(count for each, count in calls.items() if each.web_search)
        workloads.append(Workload(writer, sum(calls.values()), tokens, answer_tokens, searching))
    generations = sum(workload.calls for workload in workloads)

    labelled = read_labels(plan.study.folder / settings.labels).passages if settings.labels else []
    judging = JudgingStage(plan.templates.judging, lambda slot_id: _passage(plan, slot_id))
    tokens = _tokens([judging.prompt(slot_id) for slot_id in sample])
    workloads += [
        Workload(judge, len(slots) + generations + len(labelled), tokens, _TOKENS_PER_JUDGMENT)
        for judge in models
        if judge.name in settings.judge_names(models)
    ]
    assumptions = ["every generated sentence is valid, and so is judged."]
    lookups = _lookup_notes(plan, metadata, round(generations * works_per_slot))
    notes = [*paper_notes(plan), *lookups, *_power_notes(plan, headline_count)]
    notes += _search_notes(settings.conditions, models)
    return Preview(workloads, prompts[MAIN][0].text, notes, assumptions=assumptions)


def _search_notes(conditions: Iterable[Condition], models: list[ModelSettings]) -> Iterator[str]:
    searching = (m for each in conditions if each.web_search for m in each.writers(models))
    yield from dict.fromkeys(caution for model in searching for caution in search_cautions(model))


def paper_notes(plan: MaskedPlan) -> Iterator[str]:
    settings = plan.settings
    works = sum(len(slot.references) for _, slot in plan.slots.values())
    kind = "simulated papers" if settings.simulated_papers else "papers"
    yield f"{len(plan.papers):,} {kind}, with {len(plan.slots):,} slots and {works:,} citations."
    if reasons := Counter(each.reason for each in plan.skipped):
        counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        yield f"Files skipped: {counts}. fct_paper_exclusions names them."
    if broken := [paper.source for paper in plan.papers if "broken_entry" in paper.skipped]:
        yield (
            "Cited .bib entries with a syntax error, such as a missing comma or brace, are left "
            f"out of {', '.join(broken)}."
        )
    if settings.papers and (folder := plan.study.folder / settings.papers).is_dir():
        is_own = folder in plan.audit.path.parents  # the study's results would count as changes
        paths = [] if is_own else [folder, *folder.rglob("*")]
        if any(path.exists() and plan.folder.predates("papers", path) for path in paths):
            yield (
                f"{settings.papers} has changed since the papers were frozen, and they stand. To "
                "read it again, give masked.snapshot a new label and start a new audit."
            )
    if not settings.judge_names(plan.study.models):
        yield 'No model has role = "judge", so no intent will be labelled.'
    if not (settings.graph or settings.simulated_papers):
        yield "There is no [masked.graph] section, so no distance will be measured."
    graph = settings.graph
    if graph and (early := sum(0 < (paper.year or 0) <= graph.to_year for paper in plan.papers)):
        yield (
            f"{early:,} of the papers appeared by {graph.to_year}, the graph's to_year. Those that "
            "the graph reaches get no distances; an earlier to_year keeps them."
        )


def _power_notes(plan: MaskedPlan, headline_count: int) -> Iterator[str]:
    slots = [len(paper.slots) for paper in plan.papers]
    if len(slots) < MIN_CLUSTERS:
        yield f"With fewer than {MIN_CLUSTERS} papers, no masked-citation test gets a verdict."
    elif plan.settings.judge_names(plan.study.models):
        gap = detectable_gap(slots, headline_count, plan.study.analysis)
        yield (
            f"These papers can show a gap of {gap:.1f} points in a model's share of contrasting "
            f"sentences, with {POWER:.0%} power among {headline_count} headline tests."
        )


def _lookup_notes(plan: MaskedPlan, metadata: Metadata, generated: int) -> Iterator[str]:
    if works := metadata.resolver.works:
        yield f"References are resolved in {works}, with no title search to pay for."
    else:
        needed = metadata.needed(human_references(plan.papers))
        yield (
            f"The authors' references need {needed.dois:,} DOI lookups and "
            f"{needed.title_searches:,} to {needed.title_searches_at_most:,} title searches: "
            f"{needed.credits:,} to {needed.credits_at_most:,} OpenAlex credits. The models' "
            f"add at most about {generated:,} title searches ({generated * SEARCH_CREDITS:,} "
            "credits), fewer as they repeat works or give right DOIs."
        )
    if metadata.is_graph_fetched:
        yield "The coauthorship graph costs one more credit for each page of its authors' works."


def _size(plan: MaskedPlan, condition: Condition) -> int:
    if condition.slots_per_intent is None:
        return len(plan.slots)
    at_most = min(condition.slots_per_intent * len(INTENTS), len(plan.slots))
    return len(plan.subset(condition)) or at_most


def _generation_prompts(plan: MaskedPlan, condition: Condition, sample: list[str]) -> list[Prompt]:
    gaps = {slot_id: plan.gap(slot_id, condition.context) for slot_id in sample}
    stage = GenerationStage(plan.templates, {condition: gaps})
    return [stage.prompt(item_id) for item_id in stage.items]


def _passage(plan: MaskedPlan, slot_id: str) -> Passage:
    return Passage(**plan.slots[slot_id][1].model_dump(include=set(Passage.model_fields)))


def _tokens(prompts: list[Prompt]) -> float:
    return fmean(estimate_tokens(prompt.text) for prompt in prompts)
