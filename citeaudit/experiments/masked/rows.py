"""Fills the masked-citation audit's raw tables: resolves each reference, measures each distance."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from citeaudit.core.citations import Citation, side_by_side
from citeaudit.core.coauthors import GRAPH_OVERLAPS, CoauthorGraph
from citeaudit.core.masked.records import HUMAN, MAJORITY, Filling, LabelledPassage
from citeaudit.core.papers.records import Reference
from citeaudit.core.resolution import PROBLEMS, CitedWork, Resolution
from citeaudit.core.study.masked import MAIN, Condition
from citeaudit.experiments.masked.metadata import Metadata, human_references, own_reference
from citeaudit.experiments.masked.plan import MaskedPlan, references_of, slot_of
from citeaudit.warehouse.answers import Answer
from citeaudit.warehouse.tables import Rows

Row = dict[str, Any]
Sampled = dict[str, list[Filling]]  # by sample id; writers can give the same sentence
Ends = tuple[str | None, ...]  # the first and last authors of a citing and a cited work

_END_COLUMNS = ["citing_first_id", "citing_last_id", "cited_first_id", "cited_last_id"]
_WORK_COLUMNS = {"work_id", "year", "cited_by_count", "author_count", "field"}


def rows(
    plan: MaskedPlan,
    generations: Iterable[Answer],
    metadata: Metadata,
    labels: list[LabelledPassage],
) -> dict[str, Rows]:
    cited: dict[str, tuple[str, Sequence[Reference]]] = {
        slot_id: (slot.paper_id, slot.references) for slot_id, (_, slot) in plan.slots.items()
    }
    distinct = {each: each for each in human_references(plan.papers)}  # one copy of each in memory
    for answer in generations:
        references = [distinct.setdefault(each, each) for each in references_of(answer)]
        cited[answer.attempt_id] = cited[slot_of(answer)][0], references
    resolutions = metadata.resolve(distinct)
    citing = {paper.paper_id: resolutions[own_reference(paper)] for paper in plan.papers}
    years = {
        paper.paper_id: paper.year or (work.year if (work := citing[paper.paper_id].work) else None)
        for paper in plan.papers
    }
    summary = metadata.graph_summary()
    early = {paper_id for paper_id, year in years.items() if summary and summary.overlaps(year)}
    conditions, sampled = plan.settings.all_conditions, _sampled(plan, labels)
    return {
        "masked_designs": [_design(plan, metadata, list(years.values()))],
        "conditions": [
            each.model_dump() | {"relative_length": _relative_length(plan, each)}
            for each in conditions
        ],
        "subsets": (
            vars(slot) | {"condition": each.name}
            for each in conditions
            for slot in plan.subset(each)
        ),
        "papers": (
            _resolved(citing[paper.paper_id])
            | paper.model_dump(exclude={"slots"})
            | {"year": years[paper.paper_id], "slot_count": len(paper.slots)}
            for paper in plan.papers
        ),
        "paper_exclusions": _exclusions(plan),
        "slots": (
            slot.model_dump(exclude={"references", "paragraph"})
            | {"citation_count": len(slot.references)}
            for _, slot in plan.slots.values()
        ),
        "cited_works": _cited_works(cited, citing, resolutions, metadata.graph(), early),
        "labels": _labels(labels, sampled),
        "people_labels": _people_labels(labels, sampled),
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


def _resolved(resolution: Resolution) -> Row:
    work = resolution.work.model_dump(include=_WORK_COLUMNS) if resolution.work else {}
    return work | {"match_status": resolution.match_status, "matched_by": resolution.matched_by}


def _cited_works(
    cited: Mapping[str, tuple[str, Sequence[Reference]]],
    citing: Mapping[str, Resolution],
    resolutions: Mapping[Reference, Resolution],
    graph: CoauthorGraph | None,
    early_papers: Collection[str],
) -> Iterator[Row]:
    def ends(paper_id: str, reference: Reference) -> Ends | None:
        work = resolutions[reference].work
        return (*_authors(citing[paper_id].work), *_authors(work)) if work else None

    described = {}
    for reference, resolution in resolutions.items():
        citation = Citation.of(reference)
        written = {"title": citation.title, "title_key": citation.title_query, "doi": citation.doi}
        problems = [problem for problem in PROBLEMS if problem in resolution.problems]
        graded = {"grade": resolution.grade, "problems": problems}
        described[reference] = written | graded | _resolved(resolution)
        described[reference] |= side_by_side(reference, resolution)
    pairs = {ends(paper_id, each) for paper_id, works in cited.values() for each in works}
    distances = _distances(graph, list(filter(None, pairs))) if graph else {}
    for filling_id, (paper_id, references) in cited.items():
        for number, reference in enumerate(references, start=1):
            place = {"filling_id": filling_id, "reference_number": number}
            distance = distances.get(ends(paper_id, reference), {})
            if paper_id in early_papers:
                distance = {"distance_status": GRAPH_OVERLAPS}
            yield place | described[reference] | distance


def _authors(work: CitedWork | None) -> Ends:
    return (work.first_author_id, work.last_author_id) if work else (None, None)


def _distances(graph: CoauthorGraph, pairs: list[Ends]) -> dict[Ends | None, Row]:
    from citeaudit.models.distance import work_distances  # numba is slow to import

    if not pairs:
        return {}
    measured = work_distances(graph, pd.DataFrame(pairs, columns=_END_COLUMNS, dtype=object))
    return dict(zip(pairs, measured.to_dict("records"), strict=True))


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
