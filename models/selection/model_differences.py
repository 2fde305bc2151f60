"""Wald tests that all models have the same selection-rate ratio."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import resample
from citeaudit.models.columns import Codes, Floats
from citeaudit.models.estimates import Estimate
from citeaudit.models.results import ROUNDING, Result, not_estimable
from citeaudit.models.selection.arms import Answers, Design
from citeaudit.models.selection.effects import tastes_in
from citeaudit.models.selection.rates import (
    TIED_TO_POSITION,
    competing,
    is_tied_to_position,
    level_sums,
)

TWO_MODELS = "needs two models with valid answers in at least two pools"


def model_differences(
    design: Design, models: Sequence[Answers], settings: AnalysisSettings
) -> Iterator[Estimate]:
    tastes = _taste_covariances(design, models)
    bank_degrees = design.stimuli.degrees if design.stimuli else np.ones(1, dtype=np.intp)
    for cue, place, level in design.terms(with_base=True):
        sums = [level_sums(design, cue, place, m.presentation, m.chosen) for m in models]
        sums = [own[own["offered"] > 0] for own in sums]
        kept = [number for number, own in enumerate(sums) if len(own) >= 2]
        left_out = [m.model_name for number, m in enumerate(models) if number not in kept]
        notes = [TIED_TO_POSITION] if is_tied_to_position(design, cue, place) else []
        notes += [f"leaves out {', '.join(left_out)}"] if left_out else []
        result = not_estimable(TWO_MODELS)
        if len(kept) >= 2:
            is_level, by_bank = design.levels[cue.name] == place, tastes
            if design.stimuli:
                weights = competing(design, np.arange(len(is_level)), is_level / is_level.sum())
                by_bank = tastes * design.stimuli.reach(weights)[:, None, None, None]
            by_bank = by_bank[..., kept, :][..., kept]
            result = _wald_test([sums[number] for number in kept], by_bank, bank_degrees, settings)
        yield Estimate(
            analysis="model_differences",
            outcome="srr",
            term=level,
            unit="wald",
            result=result,
            cue=cue.name,
            note="; ".join(notes) or None,
        )


def _taste_covariances(design: Design, models: Sequence[Answers]) -> Floats:
    """By bank, the models' covariance in tastes and then its noise, each as a square matrix."""
    tastes = [tastes_in(design, m.model, m.presentation, m.chosen) for m in models]
    banks = len(design.stimuli.sizes) if design.stimuli else 1
    found = np.zeros((banks, 2, len(models), len(models)))
    for (a, one), (b, other) in product(enumerate(tastes), repeat=2):
        if one and other:
            found[:, :, a, b] = np.transpose(one.covariance(other))
    return found


def _wald_test(
    models: Sequence[pd.DataFrame], by_bank: Floats, bank_degrees: Codes, settings: AnalysisSettings
) -> Result:
    joint = pd.concat(models, axis=1).fillna(0)
    totals = resample(joint, settings)
    chosen, offered = (totals[:, joint.columns == name] for name in ("total", "offered"))
    n, pools = int(offered[0].sum()), min(map(len, models))
    if pools < len(models):
        return not_estimable("there are fewer pools than models", n, pools)
    is_defined = (offered > 0).all(axis=1)
    from_first = np.eye(len(models))[1:] - np.eye(len(models))[0]
    contrasts = chosen[is_defined] / offered[is_defined] @ from_first.T
    of_pools = np.atleast_2d(np.cov(contrasts[1:].T)) * len(joint) / (len(joint) - 1)
    by_bank = from_first @ by_bank @ from_first.T
    variances, directions = np.linalg.eigh(by_bank[:, 0].sum(axis=0))
    covariance = of_pools + directions * np.maximum(variances, 0) @ directions.T

    # Identical or deterministic models leave directions without variance, which cannot be tested.
    variances, directions = np.linalg.eigh(covariance)
    distances = contrasts[0] @ directions
    is_testable = variances > max(ROUNDING**2, ROUNDING * variances[-1])
    rank = int(is_testable.sum())
    if not rank or np.abs(distances[~is_testable]).max(initial=0) > 1e-8:
        return not_estimable("differences between models do not vary between pools", n, pools)
    wald = float(np.sum(distances[is_testable] ** 2 / variances[is_testable]))
    # Hotelling's F allows for the estimated covariance, with Satterthwaite's degrees of freedom.
    of_banks = np.einsum("bkii->b", by_bank) ** 2 / bank_degrees
    degrees = np.trace(covariance) ** 2 / (np.trace(of_pools) ** 2 / (pools - 1) + of_banks.sum())
    left = max(degrees - rank + 1, 1)
    p_value = fdtrc(rank, left, wald * left / (rank * (left + rank - 1)))
    return Result(estimate=wald, p_value=float(p_value), n_observations=n, n_clusters=pools)
