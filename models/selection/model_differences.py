"""Wald tests that all models have the same selection-rate ratio."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import resample
from citeaudit.models.estimates import Estimate
from citeaudit.models.results import ROUNDING, Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.rates import TIED_TO_POSITION, is_tied_to_position, level_sums

TWO_MODELS = "needs two models with valid answers in at least two pools"


def model_differences(
    design: Design, models: Sequence[Answers], settings: AnalysisSettings
) -> Iterator[Estimate]:
    for cue, place, level in design.terms(with_base=True):
        sums = [level_sums(design, cue, place, m.presentation, m.chosen) for m in models]
        sums = [own[own["offered"] > 0] for own in sums]
        left_out = [m.model_name for m, own in zip(models, sums, strict=True) if len(own) < 2]
        notes = [TIED_TO_POSITION] if is_tied_to_position(design, cue, place) else []
        notes += [f"leaves out {', '.join(left_out)}"] if left_out else []
        yield Estimate(
            analysis="model_differences",
            outcome="srr",
            term=level,
            unit="wald",
            result=_wald_test([own for own in sums if len(own) >= 2], settings),
            cue=cue.name,
            note="; ".join(notes) or None,
        )


def _wald_test(models: Sequence[pd.DataFrame], settings: AnalysisSettings) -> Result:
    if len(models) < 2:
        return not_estimable(TWO_MODELS)
    joint = pd.concat(models, axis=1).fillna(0)
    totals = resample(joint, settings)
    chosen, offered = (totals[:, joint.columns == name] for name in ("total", "offered"))
    n, pools = int(offered[0].sum()), min(map(len, models))
    is_defined = (offered > 0).all(axis=1)
    rates = chosen[is_defined] / offered[is_defined]
    contrasts = rates[:, 1:] - rates[:, :1]
    covariance = np.atleast_2d(np.cov(contrasts[1:].T)) * len(joint) / (len(joint) - 1)

    # Identical or deterministic models leave directions without variance, which cannot be tested.
    variances, directions = np.linalg.eigh(covariance)
    distances = contrasts[0] @ directions
    is_testable = variances > max(ROUNDING**2, ROUNDING * variances[-1])
    rank = int(is_testable.sum())
    if pools < len(models):
        return not_estimable("there are fewer pools than models", n, pools)
    if not rank or np.abs(distances[~is_testable]).max(initial=0) > 1e-8:
        return not_estimable("differences between models do not vary between pools", n, pools)
    wald = float(np.sum(distances[is_testable] ** 2 / variances[is_testable]))
    # Hotelling's F allows for the estimated covariance; chi-square rejects too often on few pools.
    p_value = fdtrc(rank, pools - rank, wald * (pools - rank) / (rank * (pools - 1)))
    return Result(estimate=wald, p_value=float(p_value), n_observations=n, n_clusters=pools)
