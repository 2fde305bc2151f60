"""How far models choose the same references, on presentations that all of them completed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap, bootstrap_means, cluster_sums
from citeaudit.models.columns import as_floats, places
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.results import NO_DATA, Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.chance import random_group, random_pair
from citeaudit.models.selection.effects import tastes_in
from citeaudit.models.selection.rates import Rates, tested

ONE_MODEL = "agreement needs a second model that is no local ranker or variant"
NONE_MATCHED = "no presentation has a valid answer from every model"
_OF_A_GROUP = ("unselected_share", "top_share", "effective_number")
_UNITS = {"shared": "references", "effective_number": "references"}  # the rest are shares


def agreement(
    marts: Marts, design: Design, models: Sequence[Answers], settings: AnalysisSettings
) -> Iterator[Estimate]:
    """A local ranker is set against the pooled models, and a variant against none."""
    names = [each.model_name for each in models if not each.variant_of]
    together = {each.model_name for each in models if each.is_pooled}
    size = design.position.shape[1]
    of_pair = random_pair(size, design.choose)

    def read(mart: str, *columns: str) -> pd.DataFrame:
        frame = marts.read(mart, ["presentation_id", *columns], design.arm)
        frame = frame.assign(
            presentation_id=places(frame["presentation_id"], design.presentation_ids)
        )
        return frame.assign(pool=design.pool[frame["presentation_id"]])

    def means(
        frame: pd.DataFrame, rows: NDArray[np.bool_], chance: dict[str, float], **key: Any
    ) -> Iterator[Estimate]:
        columns = {term: as_floats(frame[term])[rows] for term in chance}
        prompts = len(np.unique(frame["presentation_id"].to_numpy()[rows]))
        pools = pd.Series(frame["pool"].to_numpy()[rows])
        compared = together | ({key.get("model_name"), key.get("subgroup")} & set(names))
        for term, result in bootstrap_means(pools, settings, **columns).items():
            result = _explained(replace(result, n_observations=prompts), len(compared))
            result = replace(result, null_value=chance[term])
            yield Estimate(term=term, unit=_UNITS.get(term, "share"), result=result, **key)

    pairs = read("fct_model_agreement", "model_a", "model_b", "is_matched", *of_pair)
    groups = read("fct_selection_concentration", "model_count", *_OF_A_GROUP).assign(
        is_matched=True
    )
    # A model that never answered validly is in no group, so chance must not count it either.
    voters = int(groups["model_count"].iloc[0]) if len(groups) else max(len(together), 1)
    of_group = random_group(size, design.choose, voters)
    fields = design.pools["oecd_field"]
    is_a_pooled, is_b_pooled = (pairs[side].isin(together) for side in ("model_a", "model_b"))
    among_pooled = pairs[is_a_pooled & is_b_pooled]
    for frame, chance in ((among_pooled, of_pair), (groups, of_group)):
        rows = frame["is_matched"].to_numpy(dtype=bool)
        yield from means(frame, rows, chance, analysis="agreement")
        for field in sorted(fields.dropna().unique()):
            in_field = fields.isin([field]).to_numpy()[frame["pool"]]
            yield from means(frame, rows & in_field, chance, analysis="agreement", subgroup=field)

    matched = pairs["is_matched"].to_numpy(dtype=bool)
    holds = {n: (pairs["model_a"].eq(n) | pairs["model_b"].eq(n)).to_numpy(bool) for n in names}
    for name in names:
        rows = (pairs["model_a"].eq(name) & is_b_pooled) | (pairs["model_b"].eq(name) & is_a_pooled)
        rows = matched & rows.to_numpy(bool)
        yield from means(pairs, rows, of_pair, analysis="agreement", model_name=name)
    for a, b in combinations(names, 2):
        both, pair = (
            holds[a] & holds[b],
            {"analysis": "pair_agreement", "model_name": a, "subgroup": b},
        )
        yield from means(pairs, both & matched, of_pair, **pair)
        yield from means(pairs, both, of_pair, **pair, specification="both_answered")
    among_pooled = among_pooled[among_pooled["is_matched"].astype(bool)]
    yield from _by_developer(marts, among_pooled, len(together), settings)


def disagreement(
    design: Design, models: Sequence[Answers], settings: AnalysisSettings
) -> Iterator[Estimate]:
    """The share of model pairs that split over a candidate, by the level it was shown with."""
    models = [answers for answers in models if len(answers.presentation)]
    count = len(models)
    votes, answered = np.zeros(design.position.shape), np.zeros(len(design.pool))
    for answers in models:
        votes[answers.presentation] += answers.chosen
        answered[answers.presentation] += 1
    matched = np.flatnonzero(answered == count)
    split = votes[matched] * (count - votes[matched]) / max(1, count * (count - 1) // 2)
    rates = Rates(design, matched, split, tastes_in(design, 0 * matched, matched, split), settings)
    for cue, place, level in design.terms(with_base=True):
        row = Estimate(
            analysis="disagreement",
            outcome="pairs_split",
            term=level,
            unit="share",
            result=Result(),
            cue=cue.name,
        )
        rows = [rates.level(row, cue, place)]
        if place:
            row = replace(row, specification="difference", unit="pp")
            rows.append(tested(rates.gap(row, cue, place), 0))
        yield from (replace(each, result=_explained(each.result, count)) for each in rows)


def _by_developer(
    marts: Marts, matched: pd.DataFrame, model_count: int, settings: AnalysisSettings
) -> Iterator[Estimate]:
    models = marts.read("dim_models", ["model_name", "developer_country"]).dropna().astype(str)
    country = models.set_index("model_name")["developer_country"].str.casefold().to_dict()
    known = matched[matched["model_a"].isin(country) & matched["model_b"].isin(country)]
    a, b = (known[side].astype(object).map(country) for side in ("model_a", "model_b"))
    is_same, jaccard = (a == b).to_numpy(), known["jaccard"].to_numpy(dtype=float)
    sums = cluster_sums(
        known["pool"],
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
            limits=(-1, 1) if term == "difference" else None,
            is_observational=True,
        )


def _explained(result: Result, model_count: int) -> Result:
    if model_count < 2:
        return not_estimable(ONE_MODEL)
    return not_estimable(NONE_MATCHED) if result.not_estimable_reason == NO_DATA else result
