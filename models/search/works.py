"""Whose works a model returns, beside the expected works of the same question. Observational."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from citeaudit.core.search.figures import HEADLINE_TRAITS
from citeaudit.models.columns import Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.means import Mean, exponentiated
from citeaudit.models.search.searches import Searches, Source, numbers, row_of
from citeaudit.seeds.tables import RECORDED_REGIONS

EXPECTED = "expected_works"
REGIONS = ("united_states", *RECORDED_REGIONS)
UNMEASURED = "could not be measured, and may differ from the rest"

_MAX_UNMEASURED = 0.05  # of either side's works, before a gap says so


@dataclass(frozen=True)
class Trait:
    outcome: str
    unit: str  # of a gap
    of: Callable[[pd.DataFrame], Floats]  # NaN where the record does not say
    term: str = EXPECTED


def _among(column: str, level: str) -> Callable[[pd.DataFrame], Floats]:
    return lambda works: np.where(works[column].isna(), np.nan, works[column] == level)


TRAITS = (
    Trait("citations", "ratio", lambda works: np.log1p(numbers(works["cited_by_count"]))),
    Trait("global_south", "pp", lambda works: numbers(works["is_global_south"])),
    Trait("age", "years", lambda works: numbers(works["age_years"])),
    Trait("team_size", "ratio", lambda works: np.log(numbers(works["author_count"]))),
    Trait("open_access", "pp", lambda works: numbers(works["is_open_access"])),
    Trait("non_english", "pp", lambda works: 1 - _among("language", "en")(works)),
)
_BY_REGION = [Trait("region", "pp", _among("first_author_region", each), each) for each in REGIONS]


def gaps(data: Searches, traits: tuple[Trait, ...] = (*TRAITS, *_BY_REGION)) -> Iterator[Estimate]:
    """Within each question, since a model may name more works where the works are famous."""
    for trait in traits if data.has_expected else ():
        expected = data.means(data.expected, trait.of(data.expected))
        samples = data.samples.values() if trait.term == EXPECTED else [data.main]
        for source in (each for sample in samples for each in sample.values()):
            own = by_question(data, source, trait)
            paired = np.where(np.isfinite(own - expected), [own, expected], np.nan)
            ours, theirs = map(Mean.over_papers, paired)
            # A rare trait is missing from most short lists, and so skews their differences.
            gap = replace(ours - theirs, n_varying=min(ours.n_varying, theirs.n_varying))
            row = row_of(
                source,
                gap.difference(trait.unit),
                analysis="search_gap",
                outcome=trait.outcome,
                term=trait.term,
                unit=trait.unit,
                is_observational=True,
                is_headline=source.specification == "main" and trait.outcome in HEADLINE_TRAITS,
            )
            yield _with_unmeasured(row, data, source, trait)


def by_question(data: Searches, source: Source, trait: Trait) -> Floats:
    return data.means(source.matched, trait.of(source.matched))


def levels(data: Searches) -> Iterator[Estimate]:
    """Of each model's works, and as `human` of the expected ones. Questions weigh alike."""
    for trait in TRAITS:
        unit = {"ratio": "geometric_mean", "pp": "percent", "years": "years"}[trait.unit]
        fields = {"analysis": "search_level", "outcome": trait.outcome, "term": "level"}
        sides = {source: source.matched for source in data.main.values()}
        if data.has_expected:
            sides[Source("human", "main", data.expected, data.expected, 0)] = data.expected
        for source, works in sides.items():
            values = data.means(works, trait.of(works))
            result = Mean.over_papers(values).result()
            if unit == "geometric_mean":
                result = exponentiated(result)
            result = result.scaled(100) if unit == "percent" else result
            yield row_of(source, result, unit=unit, is_observational=True, **fields)


def _with_unmeasured(row: Estimate, data: Searches, source: Source, trait: Trait) -> Estimate:
    sides = source.results[~source.results["is_newer"]], data.expected
    own, expected = (np.isnan(trait.of(works)).sum() / max(len(works), 1) for works in sides)
    if row.result.estimate is None or max(own, expected) <= _MAX_UNMEASURED:
        return row
    return row.noting(f"{own:.0%} of the references (of the expected: {expected:.0%}) {UNMEASURED}")
