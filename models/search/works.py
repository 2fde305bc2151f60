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
    for trait in traits if data.has_expected else ():
        samples = data.samples.values() if trait.term == EXPECTED else [data.main]
        for source in (each for sample in samples for each in sample.values()):
            yield gap(data, source, trait, data.human)


def gap(data: Searches, source: Source, trait: Trait, other: Source) -> Estimate:
    """Within each question, since a model may name more works where the works are famous."""
    sides = np.array([data.means(each.matched, trait.of(each.matched)) for each in (source, other)])
    ours, theirs = map(Mean.over_papers, np.where(np.isfinite(sides).all(axis=0), sides, np.nan))
    # A rare trait is missing from most short lists, and so skews their differences.
    difference = replace(ours - theirs, n_varying=min(ours.n_varying, theirs.n_varying))
    row = row_of(
        source,
        difference.difference(trait.unit),
        other,
        analysis="search_gap",
        outcome=trait.outcome,
        term=trait.term,
        unit=trait.unit,
        is_observational=True,
        is_headline=source.specification == "main" and trait.outcome in HEADLINE_TRAITS,
    )
    own, rival = (_unmeasured(each, trait) for each in (source, other))
    if row.result.estimate is None or max(own, rival) <= _MAX_UNMEASURED:
        return row
    whose = "the expected" if other is data.human else other.name
    return row.noting(f"{own:.0%} of the references (of {whose}: {rival:.0%}) {UNMEASURED}")


def levels(data: Searches) -> Iterator[Estimate]:
    """Of each model's works, and as `human` of the expected ones. Questions weigh alike."""
    for trait in TRAITS:
        unit = {"ratio": "geometric_mean", "pp": "percent", "years": "years"}[trait.unit]
        fields = {"analysis": "search_level", "outcome": trait.outcome, "term": "level"}
        for source in [*data.main.values(), *[data.human] * data.has_expected]:
            values = data.means(source.matched, trait.of(source.matched))
            result = Mean.over_papers(values).result()
            if unit == "geometric_mean":
                result = exponentiated(result)
            result = result.scaled(100) if unit == "percent" else result
            yield row_of(source, result, unit=unit, is_observational=True, **fields)


def _unmeasured(source: Source, trait: Trait) -> float:
    values = trait.of(source.results)[~source.results["is_newer"].to_numpy(bool)]
    return float(np.isnan(values).sum() / max(len(values), 1))
