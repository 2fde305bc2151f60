"""Compares sides figure by figure, for the history mart and for `citeaudit compare` alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from citeaudit.experiments.kinds import KINDS
from citeaudit.models.drift.changes import Change, Figure
from citeaudit.models.drift.figures import Figures
from citeaudit.models.drift.paired import COUNT_COLUMNS, figure_value
from citeaudit.models.marts import POOLED
from citeaudit.models.results import not_estimable
from citeaudit.pipeline.collect.freezing import changes as changed_settings
from citeaudit.warehouse import history
from citeaudit.warehouse.history import Side
from citeaudit.warehouse.paired_counts import (
    Pair,
    own_counts,
    paired_counts,
)

NO_BASELINE = "no earlier audit of this model or its family"
NOTHING_SHARED = "no item was answered on both sides"
UNFINISHED = "calls are still to be asked, so this raises no alert yet"

_BEFORE = [f"before_{name}" for name in COUNT_COLUMNS]


def design_difference(baseline: Side, side: Side) -> str | None:
    names = ", ".join(changed_settings({side.kind: baseline.design}, {side.kind: side.design}))
    return f"the designs differ in {names}" if names else None


def sides(db: DuckDBPyConnection) -> list[Side]:
    """Oldest audit first."""
    return [
        replace(side, is_finished=_figures(db, side.kind).is_finished(side))
        for side in history.sides(db)
    ]


def of_model(db: DuckDBPyConnection, baseline: Side | None, side: Side) -> Iterator[Change]:
    """Each figure that `side` has, with its change or the reason that there is none."""
    own = [
        Change(
            kind=side.kind,
            figure=figure,
            model_name=side.model_name,
            value=figure_value(sums[COUNT_COLUMNS].to_numpy(float), sums["n_items"].sum()),
            is_share=not sums["base_hits"].any(),
            is_simulated=side.is_simulated,
        )
        for figure, sums in _by_figure(own_counts(db, side)).items()
    ]
    if baseline is None:
        yield from (replace(each, difference=not_estimable(NO_BASELINE)) for each in own)
        return
    pair, refusal = (baseline, side), design_difference(baseline, side)
    figures, paired = _figures(db, side.kind), _by_figure(paired_counts(db, pair))
    for change in own:
        change = replace(change, **_about(pair), is_watched=side.is_finished)
        if reason := refusal or figures.obstacle(pair, change.figure.figure):
            yield replace(change, difference=not_estimable(reason), is_watched=False)
        else:
            yield _with_floor(change, paired.get(change.figure), figures, [pair])
    for figure, sums in () if refusal else figures.across([pair]):
        change = Change(kind=side.kind, figure=figure, model_name=side.model_name, **_about(pair))
        yield _measured(change, sums)


def of_common_models(db: DuckDBPyConnection, pairs: Sequence[Pair]) -> Iterator[Change]:
    """Pooled figures. `pairs` holds each model that two audits of one design share.

    They are not watched: they would only repeat the alerts of single models.
    """
    if len(pairs) < 2:
        return
    baseline, side = pairs[0]
    figures = _figures(db, side.kind)
    change = partial(
        Change,
        kind=side.kind,
        model_name=POOLED,
        baseline_audit_id=baseline.audit_id,
        baseline_model_name=POOLED,
        is_simulated=any(each.is_simulated for pair in pairs for each in pair),
        note=f"common models: {', '.join(each.model_name for _, each in pairs)}",
    )
    for figure, sums in _by_figure(pd.concat([paired_counts(db, pair) for pair in pairs])).items():
        if reasons := [why for pair in pairs if (why := figures.obstacle(pair, figure.figure))]:
            yield change(figure=figure, difference=not_estimable(reasons[0]))
        else:
            pooled = sums.groupby("cluster_id").sum(numeric_only=True)
            yield _with_floor(change(figure=figure), pooled, figures, pairs)
    for figure, sums in figures.across(pairs):
        yield _measured(change(figure=figure), sums)


def figure_name(db: DuckDBPyConnection, kind: str, figure: Figure) -> str:
    return figure.named(_figures(db, kind).names)


def common_models(earlier: Sequence[Side], later: Sequence[Side]) -> list[Pair]:
    """From the sides of one kind in two audits, the pooled models that answered in both."""
    earlier, later = ([side for side in each if side.is_pooled] for each in (earlier, later))
    by_name = {side.model_name: side for side in earlier if side.has_answers}
    names = {side.model_name for side in later}
    renamed = {side.identity: side for side in by_name.values() if side.model_name not in names}
    pairs = ((by_name.get(s.model_name) or renamed.pop(s.identity, None), s) for s in later)
    return [(baseline, side) for baseline, side in pairs if baseline and side.has_answers]


def as_row(change: Change) -> dict[str, Any]:
    difference = change.difference
    low, high = difference.interval(0.95) or (None, None)
    return {
        "kind": change.kind,
        "model_name": change.model_name,
        "baseline_audit_id": change.baseline_audit_id,
        "baseline_model_name": change.baseline_model_name,
        **change.figure._asdict(),
        "baseline_pp": change.baseline_pp,
        "compared_pp": change.compared_pp,
        "difference_pp": difference.estimate,
        "std_error": difference.std_error,
        "ci_low": low,
        "ci_high": high,
        "p_value": difference.p_value,
        "adjusted_p_value": change.adjusted_p_value,
        "noise_floor_pp": change.noise_floor_pp,
        "n_items": int(difference.n_observations),
        "n_clusters": difference.n_clusters,
        "is_simulated": change.is_simulated,
        "not_estimable_reason": difference.not_estimable_reason,
        "note": change.note,
    }


def _about(pair: Pair) -> dict[str, Any]:
    baseline, side = pair
    notes = [] if side.is_finished else [UNFINISHED]
    changed = ", ".join(changed_settings(baseline.settings, side.settings))
    if changed and baseline.model_name == side.model_name:
        notes.append(f"the study changed this model's settings ({changed})")
    return {
        "baseline_audit_id": baseline.audit_id,
        "baseline_model_name": baseline.model_name,
        "is_simulated": baseline.is_simulated or side.is_simulated,
        "note": "; ".join(notes) or None,
    }


def _by_figure(counts: pd.DataFrame) -> dict[Figure, pd.DataFrame]:
    groups = counts.groupby(list(Figure._fields))
    return {Figure(*map(str, key)): sums for key, sums in groups}


def _measured(change: Change, sums: pd.DataFrame | None) -> Change:
    if sums is None or sums.empty:
        return replace(change, difference=not_estimable(NOTHING_SHARED))
    before, after = sums[_BEFORE].to_numpy(float), sums[COUNT_COLUMNS].to_numpy(float)
    return change.measured(before, after, sums["n_items"].sum())


def _with_floor(
    change: Change, sums: pd.DataFrame | None, figures: Figures, pairs: Sequence[Pair]
) -> Change:
    change = _measured(change, sums)
    if sums is None or change.difference.estimate is None:
        return change
    floor = figures.noise_floor(pairs, change.figure.figure, sums[COUNT_COLUMNS].to_numpy(float))
    return replace(change, noise_floor_pp=floor)


def _figures(db: DuckDBPyConnection, kind: str) -> Figures:
    return next(each for each in KINDS if each.name == kind).figures(db)
