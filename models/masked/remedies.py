"""What a variant changes: its headline gaps, with the parent's sentences in the authors' place."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from citeaudit.core.resolution import FINAL_GRADES
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.masked import MAIN
from citeaudit.models.columns import places
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.cited_works import paper_gaps
from citeaudit.models.masked.claims import HEADLINE_GAPS, Claims
from citeaudit.models.masked.intents import shares_and_gaps
from citeaudit.models.masked.judges import Validation
from citeaudit.models.masked.measures import Measure, measures
from citeaudit.models.masked.sentences import Sentences, is_level
from citeaudit.models.remedies import change


def remedies(
    data: Sentences, validations: Mapping[str, Validation], settings: AnalysisSettings
) -> Iterator[Estimate]:
    groups = {group.source: group for group in data.groups(MAIN.name)}
    for variant, parent in data.parents.items():
        if variant not in groups or parent not in groups:
            continue
        paired, group = data.against(parent), groups[variant]
        validity = paired.validity[paired.author[group.rows]]
        rows: list[Estimate] = []
        for judge in list(data.intents)[:1]:
            rows += shares_and_gaps(paired, group.where(np.isfinite(validity)), judge)
        for measure in _measures(data):  # a group's first gap is that of all its sentences
            rows.append(next(paper_gaps(paired, [group.where(validity == 1)], measure)))
        *rows, verified = Claims(paired, validations, settings).qualified(rows)
        yield from (change(row, row.result) for row in rows if row.is_headline)
        yield change(replace(verified, term="verified"), verified.result)


def _measures(data: Sentences) -> Iterator[Measure]:
    """Those of the headlines, and last whether a reference is right."""
    for measure in measures(data):
        if measure.name in HEADLINE_GAPS and (data.has_graph or not measure.needs_graph):
            yield measure
    grades = places(data.works["grade"], FINAL_GRADES)
    yield Measure("grade", is_level(grades, FINAL_GRADES.index("verified")), "share", "pp", "mean")
