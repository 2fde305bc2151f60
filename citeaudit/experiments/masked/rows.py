"""Fills the masked-citation audit's raw tables."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from citeaudit.core.masked.records import HUMAN, MAJORITY, Filling, LabelledPassage
from citeaudit.core.study.masked import MAIN, Condition
from citeaudit.experiments.masked.cited_works import CitedWorks
from citeaudit.experiments.masked.metadata import Metadata
from citeaudit.experiments.masked.plan import MaskedPlan
from citeaudit.warehouse.tables import Rows

Row = dict[str, Any]
Sampled = dict[str, list[Filling]]  # by sample id; writers can give the same sentence


def shown_rows(plan: MaskedPlan, labels: list[LabelledPassage]) -> dict[str, Rows]:
    conditions, sampled = plan.settings.all_conditions, _sampled(plan, labels)
    return {
        "conditions": [
            each.model_dump() | {"relative_length": _relative_length(plan, each)}
            for each in conditions
        ],
        "subsets": (
            vars(slot) | {"condition": each.name}
            for each in conditions
            for slot in plan.subset(each)
        ),
        "paper_exclusions": _exclusions(plan),
        "slots": (
            slot.model_dump(exclude={"references", "paragraph"})
            | {"citation_count": len(slot.references)}
            for _, slot in plan.slots.values()
        ),
        "labels": _labels(labels, sampled),
        "people_labels": _people_labels(labels, sampled),
    }


def resolved_rows(plan: MaskedPlan, cited: CitedWorks, metadata: Metadata) -> dict[str, Rows]:
    citing = cited.citing()
    years = {paper.paper_id: paper.year or citing[paper.paper_id]["year"] for paper in plan.papers}
    summary = metadata.graph_summary()
    early = {paper_id for paper_id, year in years.items() if summary and summary.overlaps(year)}
    return {
        "masked_designs": [_design(plan, metadata, list(years.values()))],
        "papers": (
            citing[paper.paper_id]
            | paper.model_dump(exclude={"slots"})
            | {"year": years[paper.paper_id], "slot_count": len(paper.slots)}
            for paper in plan.papers
        ),
        "cited_works": cited.rows(metadata.graph(), early),
    }


def _design(plan: MaskedPlan, metadata: Metadata, years: list[int | None]) -> Row:
    settings, graph = plan.settings, metadata.graph_summary()
    design = {
        "judges": settings.judge_names(plan.study.models),
        "cutoff_year": settings.cutoff_year,
        "is_simulated": bool(settings.simulated_papers),
        "resolver_source": metadata.resolver.works or metadata.resolver.base_url,
    }
    if graph is None:
        return design
    described = graph.model_dump() | {"warning": graph.window_warning(years)}
    return design | {f"graph_{name}": value for name, value in described.items()}


def _relative_length(plan: MaskedPlan, condition: Condition) -> float | None:
    own, main = plan.gaps(condition), plan.gaps(MAIN)
    shown, in_main = (
        sum(len(gaps[i].abstract) + len(gaps[i].before) + len(gaps[i].after) for i in own)
        for gaps in (own, main)
    )
    return shown / in_main if in_main else None


def _exclusions(plan: MaskedPlan) -> Iterator[Row]:
    for skipped in plan.skipped:
        yield vars(skipped) | {"scope": "paper", "count": 1}
    for paper in plan.papers:
        for reason, count in paper.skipped.items():
            yield {"source": paper.source, "scope": "content", "reason": reason, "count": count}


def _sampled(plan: MaskedPlan, labels: list[LabelledPassage]) -> Sampled:
    wanted, sampled = {each.sample_id for each in labels} - {""}, defaultdict(list)
    for filling in chain(plan.generated.values(), plan.human.values()) if wanted else ():
        if (sample_id := plan.passage(filling).passage_id) in wanted:
            sampled[sample_id].append(filling)
    return dict(sampled)


def _labels(labels: list[LabelledPassage], sampled: Sampled) -> Iterator[Row]:
    origins = {
        sample_id: HUMAN if filling.item_id == filling.slot_id else "generated"
        for sample_id, (*_, filling) in sampled.items()
    }
    for each in labels:
        yield {
            "item_id": each.passage.passage_id,
            "sentence": each.passage.sentence,
            "label": each.label,
            "origin": origins.get(each.sample_id),
        }


def _people_labels(labels: list[LabelledPassage], sampled: Sampled) -> Iterator[Row]:
    for sample_id, each in {each.sample_id: each for each in labels}.items():
        for filling in sampled.get(sample_id, ()):
            for person, intent in ((MAJORITY, each.label), *each.votes):
                yield {"filling_id": filling.item_id, "person_number": person, "intent": intent}
