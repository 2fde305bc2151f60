"""How well a model tells a paper's references from decoys."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import DECOYS
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts, by_model, parents, unpooled
from citeaudit.models.remedies import change
from citeaudit.models.results import POINTS, Result
from citeaudit.models.selection.caveats import is_decisive, with_bounds

QUALITY, AGAINST_RANKER = "decoy_quality", "against_ranker"


def decoy_quality(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    """The share of picks that the paper cites: against chance, each local ranker and a parent."""
    call = ["model_name", "presentation_id", "focal_id"]
    calls = marts.read("fct_calls", [*call, "status"], DECOYS).astype(str)
    if calls.empty:
        return
    panel = marts.read("fct_decoy_panel", [*call, "is_cited", "is_selected"])
    picks = panel[panel["is_selected"].astype(bool)].astype(dict.fromkeys(call, str))
    shares = 100 * picks.astype({"is_cited": float}).groupby(call)["is_cited"].mean()
    answered = calls[calls["status"].isin(["valid", "invalid"])].join(shares, on=call)
    pool_size, choose = marts.read("dim_audits", ["pool_size", "choose"]).iloc[0]
    names, variants = sorted(set(calls["model_name"])), parents(marts)
    models = marts.read("dim_models", ["model_name", "provider"])
    rankers = set(models.loc[models["provider"] == "local", "model_name"]) & set(names)
    frames = dict(by_model(answered, names, unpooled(marts)))
    for name, own in frames.items():
        result = bootstrap_mean(own["is_cited"], own["focal_id"], settings)
        row = Estimate(
            analysis=QUALITY,
            arm=DECOYS,
            model_name=name,
            outcome="is_cited",
            term="cited_share",
            unit="percent",
            result=result.against(float(100 * choose / pool_size), (0, 100)),
        )
        yield replace(row, is_headline=True)
        for ranker in sorted(rankers) if name in names and name not in rankers else ():
            contrast = replace(row, specification=AGAINST_RANKER, subgroup=ranker, unit="pp")
            yield _paired(contrast, own, frames[ranker], settings)
        if variants.get(name) in frames:
            yield _paired(change(row, Result()), own, frames[variants[name]], settings)


def _paired(
    row: Estimate, own: pd.DataFrame, other: pd.DataFrame, settings: AnalysisSettings
) -> Estimate:
    both = own.merge(other, on=["presentation_id", "focal_id"], suffixes=("", "_other"))
    one, two = both["is_cited"], both["is_cited_other"]
    result = bootstrap_mean(one - two, both["focal_id"], settings).against(0, POINTS)
    row, lost = replace(row, result=result), len(both) - result.n_observations
    if lost and is_decisive(result, settings.margin_pp):
        low, high = (float((one.fillna(end) - two.fillna(100 - end)).mean()) for end in (0, 100))
        return with_bounds(row, (low, high), lost, settings.margin_pp)
    return row
