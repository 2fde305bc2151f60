"""What a wider context or web search changes: each model against itself on the same slots."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from citeaudit.core.masked.records import HUMAN, INTENTS
from citeaudit.core.study.masked import MAIN
from citeaudit.models.columns import UNKNOWN
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.cited_works import ANY_INTENT
from citeaudit.models.masked.measures import Measure, is_matched, measures
from citeaudit.models.masked.sentences import Sentences, unavailable


def condition_effects(data: Sentences) -> Iterator[Estimate]:
    groups = [
        group.where(data.in_main[group.rows] != UNKNOWN)
        for group in data.all_groups()
        if group.condition != MAIN.name and group.source != HUMAN
    ]
    if not groups:
        yield unavailable("condition_effect", "the study has no [[masked.conditions]]")
        return
    slot_means = {}
    for measure in (Measure("matched", is_matched(data), "share", "pp", "mean"), *measures(data)):
        if data.has_graph or not measure.needs_graph:
            totals, counts = measure.comparable_sums(data, measure.compared)
            means = totals / np.where(counts > 0, counts, np.nan)
            slot_means[measure.name, measure.gap_unit] = means
    for group in groups:
        rows, in_main = group.rows, data.in_main[group.rows]
        row = partial(group.estimate, analysis="condition_effect")
        for judge, labels in data.intents.items():
            for term, gap in zip(INTENTS, group.gaps(labels[rows], labels[in_main]), strict=True):
                result = gap.difference("pp")
                yield row(judge_name=judge, outcome="intent", term=term, unit="pp", result=result)
        for (outcome, unit), means in slot_means.items():
            result = group.mean(means[rows] - means[in_main]).difference(unit)
            yield row(outcome=outcome, term=ANY_INTENT, unit=unit, result=result)
