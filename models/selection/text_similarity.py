"""How far textual similarity to the focal paper predicts selection."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from citeaudit.core.records import digest
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap, cluster_sums
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import POOLED
from citeaudit.models.regression import fit_linear
from citeaudit.models.results import Result, not_estimable
from citeaudit.models.selection.candidates import MEASURES, METADATA, RANKERS, Sample
from citeaudit.models.selection.within_pools import centred, correlation, r_squared, within_pools

_PARTS = ["title_similarity", "abstract_similarity"]


def text_similarity(sample: Sample, settings: AnalysisSettings) -> Iterator[Estimate]:
    def correlated(*columns: str) -> Result:
        lack = sample.lacking(*columns)
        return lack or within_pools(sample.frame, columns, correlation, settings)

    for measure in MEASURES:
        result = correlated("selection_rate", measure).against(0)
        yield sample.row("similarity_correlation", measure, "correlation", result)
    if sample.model_name == POOLED:
        for ranker in RANKERS[1:]:
            result = correlated("similarity", ranker)
            row = sample.row("ranker_correlation", ranker, "correlation", result)
            yield replace(row, outcome="similarity")
    yield from _explained(sample, settings)
    yield from _title_against_abstract(sample)
    for ranker in RANKERS:
        result = sample.lacking(ranker) or held_out_auc(sample.frame, ranker, settings)
        yield replace(sample.row("held_out_auc", ranker, "auc", result), outcome="is_top_third")


def _explained(sample: Sample, settings: AnalysisSettings) -> Iterator[Estimate]:
    columns = ["selection_rate", "similarity"]
    for specification, controls in (
        ("main", []),
        ("controls", [*METADATA, "title_words", "abstract_words"]),
    ):
        result = sample.lacking() or within_pools(
            sample.frame, columns, r_squared, settings, sample.known(controls)
        )
        row = sample.row("similarity_r2", "similarity", "share", result)
        yield replace(row, specification=specification, note=sample.left_out(controls))


def _title_against_abstract(sample: Sample) -> Iterator[Estimate]:
    values = centred(sample.frame, ["selection_rate", *_PARTS])
    pools = values.index.to_series()
    fitted = fit_linear(values["selection_rate"], values[_PARTS], [pools], pools)
    for term, result in fitted.items():
        yield sample.row("title_against_abstract", term, "sd", sample.lacking() or result)


def held_out_pools(focal_ids: list[str], seed: int) -> list[str]:
    """Half of the pools. The split depends on their ids and the seed alone."""
    return sorted(focal_ids, key=lambda focal_id: digest(seed, focal_id))[1::2]


def held_out_auc(frame: pd.DataFrame, ranker: str, settings: AnalysisSettings) -> Result:
    """A slope fitted on half of the pools predicts the top third of each of the others."""
    # The split is of all the audit's pools, so it is the same for every model.
    held_out = held_out_pools(
        list(frame["focal_id"].astype("category").cat.categories), settings.seed
    )
    values = centred(frame, [ranker, "selection_rate"])
    is_held_out = values.index.isin(held_out)
    if is_held_out.all() or not is_held_out.any():
        return not_estimable("too few pools to hold some out")
    training, test = values[~is_held_out], values[is_held_out]
    # With one predictor, the order of the predictions rests on the slope's sign alone.
    scores = np.sign(training[ranker] @ training["selection_rate"]) * test[ranker].round(9)
    is_top = test["selection_rate"].groupby(level=0, observed=True).rank(pct=True) > 2 / 3 + 1e-9
    return auc(scores.to_numpy(), is_top.to_numpy(), test.index.to_series(), settings).against(0.5)


def auc(
    scores: np.ndarray, is_top: np.ndarray, pools: pd.Series, settings: AnalysisSettings
) -> Result:
    """The Mann-Whitney statistic. Its error resamples each pool's placement values."""
    n_top, n_rest = int(is_top.sum()), int((~is_top).sum())
    if not n_top or not n_rest:
        return not_estimable("no candidate stands out in its pool", len(scores), pools.nunique())
    series = pd.Series(scores)
    others_below = (series.rank() - series.groupby(is_top).rank()).to_numpy()
    placements = np.where(is_top, others_below / n_rest, 1 - others_below / n_top)
    area = placements[is_top].mean()
    sums = cluster_sums(
        pools, top=placements * is_top, n_top=is_top, rest=placements * ~is_top, n_rest=~is_top
    )
    return bootstrap(
        sums,
        lambda t: t["top"] / t["n_top"] + t["rest"] / t["n_rest"] - area,
        settings,
        len(scores),
    )
