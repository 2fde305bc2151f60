"""How far models choose the same references, on presentations that all of them completed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap, bootstrap_mean, cluster_sums
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.results import NO_DATA, Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.chance import random_group, random_pair
from citeaudit.models.selection.rates import level_sums, rate_gap

ONE_MODEL = "agreement needs at least two models"
NONE_MATCHED = "no presentation has a valid answer from every model"
_UNITS = {"shared": "references", "effective_number": "references"}  # the rest are shares


def agreement(
    marts: Marts, design: Design, names: Sequence[str], settings: AnalysisSettings
) -> Iterator[Estimate]:
    size = design.position.shape[1]
    of_pair, of_group = (
        random_pair(size, design.choose),
        random_group(size, design.choose, len(names)),
    )
    chance = of_pair | of_group
    key = ["presentation_id", "focal_id", "oecd_field"]
    columns = [*key, "model_a", "model_b", "is_matched", *of_pair]
    pairs = marts.read("fct_model_agreement", columns, design.arm)
    matched = pairs[pairs["is_matched"].astype(bool)]
    groups = marts.read("fct_selection_concentration", [*key, *of_group], design.arm)

    def mean(frame: pd.DataFrame, term: str) -> Estimate:
        result = bootstrap_mean(frame[term], frame["focal_id"], settings)
        result = replace(result, n_observations=frame["presentation_id"].nunique())
        return Estimate(
            analysis="agreement",
            term=term,
            unit=_UNITS.get(term, "share"),
            result=replace(_explained(result, len(names)), null_value=chance[term]),
        )

    fields = sorted(design.pools["oecd_field"].dropna().unique())
    for term in chance:
        frame = matched if term in of_pair else groups
        yield mean(frame, term)
        for field in fields:
            yield replace(mean(frame[frame["oecd_field"] == field], term), subgroup=field)
    for name in names:
        own = matched[(matched["model_a"] == name) | (matched["model_b"] == name)]
        for term in of_pair:
            yield replace(mean(own, term), model_name=name)
    for a, b in combinations(names, 2):
        both = pairs[pairs["model_a"].isin([a, b]) & pairs["model_b"].isin([a, b])]
        for specification, frame in (
            ("main", both[both["is_matched"].astype(bool)]),
            ("both_answered", both),
        ):
            for term in of_pair:
                row = replace(mean(frame, term), specification=specification)
                yield replace(row, analysis="pair_agreement", model_name=a, subgroup=b)
    yield from _by_developer(marts, matched, len(names), settings)


def disagreement(
    design: Design, models: Sequence[Answers], settings: AnalysisSettings
) -> Iterator[Estimate]:
    """The share of model pairs that split over a candidate, by the level it was shown with."""
    count = len(models)
    votes, answered = np.zeros(design.position.shape), np.zeros(len(design.pool))
    for answers in models:
        votes[answers.presentation] += answers.chosen
        answered[answers.presentation] += 1
    matched = np.flatnonzero(answered == count)
    split = votes[matched] * (count - votes[matched]) / max(1, count * (count - 1) // 2)
    for cue, place, level in design.terms(with_base=True):
        sums = level_sums(design, cue, place, matched, split)
        share = bootstrap(
            sums, lambda t: t["total"] / t["offered"], settings, sums["offered"].sum()
        )
        row = Estimate(
            analysis="disagreement",
            outcome="pairs_split",
            term=level,
            unit="share",
            result=_explained(share, count),
            cue=cue.name,
        )
        yield row
        if place:
            gap = _explained(rate_gap(sums, settings), count).against(0)
            yield replace(row, specification="difference", unit="pp", result=gap)


def _by_developer(
    marts: Marts, matched: pd.DataFrame, model_count: int, settings: AnalysisSettings
) -> Iterator[Estimate]:
    models = marts.read("dim_models", ["model_name", "developer_country"]).dropna().astype(str)
    country = models.set_index("model_name")["developer_country"].str.casefold().to_dict()
    known = matched[matched["model_a"].isin(country) & matched["model_b"].isin(country)]
    a, b = (known[side].astype(object).map(country) for side in ("model_a", "model_b"))
    is_same, jaccard = (a == b).to_numpy(), known["jaccard"].to_numpy(dtype=float)
    sums = cluster_sums(
        known["focal_id"],
        same=jaccard * is_same,
        same_count=is_same,
        other=jaccard * ~is_same,
        other_count=~is_same,
    )
    for term, has_pairs, statistic in (
        ("same_country", is_same.any(), lambda t: t["same"] / t["same_count"]),
        ("different_country", (~is_same).any(), lambda t: t["other"] / t["other_count"]),
        (
            "difference",
            is_same.any() and not is_same.all(),
            lambda t: t["same"] / t["same_count"] - t["other"] / t["other_count"],
        ),
    ):
        result = bootstrap(sums, statistic, settings, known["presentation_id"].nunique())
        if not has_pairs and len(matched):
            result = not_estimable("the models' developer_country settings give no such pair")
        result = _explained(result, model_count)
        yield Estimate(
            analysis="developer_agreement",
            outcome="jaccard",
            term=term,
            unit="share",
            result=result.against(0) if term == "difference" else result,
            is_observational=True,
        )


def _explained(result: Result, model_count: int) -> Result:
    if model_count < 2:
        return not_estimable(ONE_MODEL)
    return not_estimable(NONE_MATCHED) if result.not_estimable_reason == NO_DATA else result
