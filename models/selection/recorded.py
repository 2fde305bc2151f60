"""Selection by what is recorded of a reference: its authors' affiliations, language and field."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.columns import Floats, indicators
from citeaudit.models.estimates import Estimate
from citeaudit.models.results import ALPHA, UNLIMITED, Result, not_estimable
from citeaudit.models.selection.candidates import CONTROLS, TEAMS, Sample
from citeaudit.models.selection.within_pools import slopes, within_pools
from citeaudit.seeds.tables import RECORDED_REGIONS

FEW_POOLS, FEW_MEMBERS = 10, 30

_OUTCOMES = {  # the panel's column, the unit, and the factor that gives it
    "similarity": ("similarity_sd", "sd", 1),
    "selection_rate": ("selection_rate", "pp", 100),
    "never_selected": ("is_never_selected", "pp", 100),
}
_ADJUSTMENTS = {
    "main": (),
    "similarity_adjusted": ("similarity_sd",),
    "context_adjusted": ("context_count",),
    "context_and_similarity_adjusted": ("context_count", "similarity_sd"),
}
_SELECTION = [("main", "selection_rate"), ("similarity_adjusted", "selection_rate")]
_NEVER = [("main", "never_selected"), ("similarity_adjusted", "never_selected")]
_SIMILARITY = ("main", "similarity")


def differences(
    sample: Sample, analysis: str, terms: Sequence[str], fits: Sequence[tuple[str, str]]
) -> Iterator[Estimate]:
    """One regression for each specification and outcome in `fits`."""
    frame, left_out = sample.frame, sample.left_out(CONTROLS)
    pools = {term: frame["focal_id"][frame[term] == 1].nunique() for term in terms}
    members = {term: int((frame[term] == 1).sum()) for term in terms}
    for specification, outcome in fits:
        column, unit, factor = _OUTCOMES[outcome]
        for term, result in sample.fit(column, terms, _ADJUSTMENTS[specification]).items():
            notes = [left_out]
            is_rare = pools[term] < FEW_POOLS or members[term] < FEW_MEMBERS
            if result.estimate is not None and is_rare:
                # Clustered errors run small then, so a test would accuse too often.
                result = replace(result, p_value=None)
                notes += [
                    f"This group has only {members[term]} candidates in {pools[term]} pools, "
                    "so it gets no test and its interval is too narrow."
                ]
            yield replace(
                sample.row(analysis, term.removeprefix("is_"), unit, result.scaled(factor)),
                specification=specification,
                outcome=outcome,
                note=" ".join(filter(None, notes)) or None,
            )


def affiliations(sample: Sample) -> Iterator[Estimate]:
    regions = sample.frame.join(indicators(sample.frame["recorded_region"], RECORDED_REGIONS))
    for row in differences(
        replace(sample, frame=regions), "recorded_region", RECORDED_REGIONS, _SELECTION
    ):
        yield replace(row, result=sample.lacking("recorded_region") or row.result)
    for team in TEAMS:
        yield from differences(sample, "recorded_team", [team], [_SIMILARITY, *_SELECTION])
    yield from differences(sample, "recorded_language", ["non_english"], [_SIMILARITY, *_SELECTION])


def cross_field(
    sample: Sample, fields: Sequence[str], settings: AnalysisSettings
) -> Iterator[Estimate]:
    terms = ["is_cross_field"]
    rows = list(differences(sample, "cross_field", terms, [*_SELECTION, _SIMILARITY, *_NEVER]))
    yield from rows
    for field in fields:
        own = sample.where(sample.frame["oecd_field"] == field)
        for row in differences(own, "cross_field", terms, _SELECTION[:1]):
            yield replace(row, subgroup=field)
    yield from _rates(sample, settings)
    explained = _explained(sample, rows[0].result, settings)
    row = sample.row("cross_field_explained", "similarity", "share", explained)
    yield replace(row, limits=UNLIMITED)  # similarity can explain more than all of a gap


def _rates(sample: Sample, settings: AnalysisSettings) -> Iterator[Estimate]:
    rate, is_cross = sample.frame["selection_rate"], sample.frame["is_cross_field"]
    for outcome, term, values in (
        ("selection_rate", "cross_field", rate.where(is_cross == 1)),
        ("selection_rate", "same_field", rate.where(is_cross == 0)),
        ("is_cross_field", "cross_field", is_cross),
    ):
        mean = sample.lacking("is_cross_field") or bootstrap_mean(
            values, sample.frame["focal_id"], settings
        )
        row = sample.row("cross_field_rates", term, "percent", mean.scaled(100))
        yield replace(row, outcome=outcome)


def _explained(sample: Sample, gap: Result, settings: AnalysisSettings) -> Result:
    """By how much adjusting for similarity shrinks the gap. It is not a mediated share."""
    if gap.estimate is None:
        return gap
    if gap.p_value is None or gap.p_value >= ALPHA:
        reason = "the gap cannot be told from zero, so a share of it means nothing"
        return not_estimable(reason, gap.n_observations, gap.n_clusters)

    def shrinkage(products: Floats) -> Floats:
        return 1 - slopes(products)[:, 0] / slopes(products, without=2)[:, 0]

    columns = ["selection_rate", "is_cross_field", "similarity_sd"]
    return within_pools(sample.frame, columns, shrinkage, settings, sample.known(CONTROLS))
