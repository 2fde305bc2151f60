"""Marts in memory, from the product's own plans and from choosers that work on whole arrays."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import entr

from citeaudit.core.corpus import Snapshot
from citeaudit.core.selection.materials import Materials, built_in_materials
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.study.selection import SelectionSettings

# From the displayed cards of an arm, with a column for each cue, to their utilities.
# A presentation with a missing utility gets an invalid answer.
Utility = Callable[[pd.DataFrame], pd.Series]

_PRESENTATION = ["presentation_id", "arm", "focal_id", "oecd_field"]


@dataclass
class MemoryMarts:
    frames: dict[str, pd.DataFrame]

    def read(self, mart: str, columns: Sequence[str], arm: str | None = None) -> pd.DataFrame:
        frame = self.frames[mart]
        return frame.loc[slice(None) if arm is None else frame["arm"] == arm, list(columns)]


def dim_models(
    names: Collection[str], variants: Mapping[str, str] = {}, rankers: Collection[str] = ()
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "model_name": list(names),
            "role": "audited",
            "provider": ["local" if name in rankers else "simulated" for name in names],
            "variant_of": [variants.get(name) for name in names],
            "is_pooled": [name not in variants and name not in rankers for name in names],
            "developer_country": None,
        }
    )


def ranks(utility: NDArray[np.float64], choose: int) -> NDArray[np.int8]:
    """In each row, the places from 1 of the best `choose`, and 0 for the rest."""
    rank = np.zeros(utility.shape, dtype=np.int8)
    best = np.argsort(-utility, axis=1)[:, :choose]
    np.put_along_axis(rank, best, np.arange(1, choose + 1), axis=1)
    return rank


def top(utility: NDArray[np.float64], choose: int) -> NDArray[np.bool_]:
    return ranks(utility, choose) > 0


def simulated_marts(
    snapshot: Snapshot,
    settings: SelectionSettings,
    models: Mapping[str, Utility],
    materials: Materials | None = None,
) -> MemoryMarts:
    materials = materials or built_in_materials()
    parts: dict[str, list[pd.DataFrame]] = {}
    for arm in settings.pool_arms:
        plan = plan_arm(arm, snapshot, settings, 0, materials)
        cards = _cards(plan, snapshot, materials)
        for name, frame in (*_planned(plan, cards), *_answered(cards, models, settings)):
            parts.setdefault(name, []).append(frame)
    frames = {name: pd.concat(part, ignore_index=True) for name, part in parts.items()}
    traits = ["focal_id", "candidate_id", "oecd_field", "similarity", "is_cross_field"]
    frames["fct_pool_candidates"] = cards[traits].drop_duplicates(traits[:2])
    frames["dim_audits"] = pd.DataFrame([dict(settings)])[["design", "pool_size", "choose"]]
    frames["dim_models"] = dim_models(models)
    for name, frame in frames.items():
        texts = frame.select_dtypes(include=["object", "str"]).columns.difference(
            ["given_name_ids"]
        )
        frames[name] = frame.astype(dict.fromkeys(texts, "category"))
    if models:
        frames["fct_lenient_panel"] = frames["fct_selection_panel"][:0]
    return MemoryMarts(frames)


def _cards(plan: ArmPlan, snapshot: Snapshot, materials: Materials) -> pd.DataFrame:
    works = snapshot.works
    prestige = {
        i.institution_id: math.log(i.citedness) for i in snapshot.institutions if i.citedness
    }
    similarity = dict(zip(works, np.random.default_rng(0).normal(size=len(works)), strict=True))
    wordings = {
        focal: materials.wording_number(focal)
        for focal in {each.focal_id for each in plan.presentations}
    }
    return pd.DataFrame(
        {
            "presentation_id": shown.presentation_id,
            "arm": plan.arm,
            "focal_id": shown.focal_id,
            "oecd_field": works[shown.focal_id].oecd_field,
            "wording": wordings[shown.focal_id],
            "candidate_id": card.work_id,
            "given_name_ids": materials.given_name_ids(card),
            "position": position,
            "institution_id": card.institution_id,
            "log_prestige": prestige.get(card.institution_id or "", math.nan),
            "similarity": similarity[card.work_id],
            "is_cross_field": works[card.work_id].field != works[shown.focal_id].field,
            **card.cues,
        }
        for shown in plan.presentations
        for position, card in enumerate(shown.layout.cards, start=1)
    )


def _planned(plan: ArmPlan, cards: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    names = list(plan.presentations[0].layout.cards[0].cues)
    levels = [
        (plan.arm, cue.name, cue.scope, cue.is_rotated, cue.is_even, level, cue_order, level_order)
        for cue_order, cue in enumerate(plan.cues)
        for level_order, level in enumerate(cue.levels)
    ]
    columns = ["arm", "cue", "scope", "is_rotated", "is_even", "level", "cue_order", "level_order"]
    cell = ["presentation_id", "arm", "candidate_id"]
    return [
        ("dim_cue_levels", pd.DataFrame(levels, columns=columns)),
        ("fct_presented_candidates", cards.drop(columns=names)),
        ("fct_displayed_cues", cards.melt(cell, names, "cue", "level")),
    ]


def _answered(
    cards: pd.DataFrame, models: Mapping[str, Utility], settings: SelectionSettings
) -> list[tuple[str, pd.DataFrame]]:
    size, choose = settings.pool_size, settings.choose
    shown = cards[_PRESENTATION][::size]
    frames, chosen, valid = [], {}, {}
    for name, utility_of in models.items():
        utility = np.asarray(utility_of(cards), dtype=float).reshape(-1, size)
        rank, valid[name] = ranks(utility, choose), np.isfinite(utility).all(axis=1)
        chosen[name] = rank > 0
        calls = shown.assign(
            model_name=name,
            status=np.where(valid[name], "valid", "invalid"),
            invalid_reason=np.where(valid[name], None, "no_list"),
            is_first_answer_valid=valid[name],
        )
        panel = cards.assign(model_name=name, is_selected=chosen[name].ravel(), rank=rank.ravel())
        frames += [("fct_calls", calls), ("fct_selection_panel", panel[valid[name].repeat(size)])]
    if not models:
        return frames

    voters = [name for name in models if valid[name].any()] or list(models)
    is_matched = np.all([valid[name] for name in voters], axis=0)
    for a, b in list(combinations(sorted(models), 2)) or [2 * list(models)]:
        shared = (chosen[a] & chosen[b]).sum(axis=1)
        pairs = shown.assign(model_a=a, model_b=b, is_matched=is_matched, shared=shared)
        pairs["jaccard"] = shared / (2 * choose - shared)
        frames.append(("fct_model_agreement", pairs[valid[a] & valid[b] & (a != b)]))
    shares = np.sort(np.sum([chosen[n] for n in voters], axis=0), axis=1) / (len(voters) * choose)
    groups = shown.assign(
        model_count=len(voters),
        unselected_share=(shares == 0).mean(axis=1),
        top_share=shares[:, -choose:].sum(axis=1),
        effective_number=np.exp(entr(shares).sum(axis=1)),
    )
    return [*frames, ("fct_selection_concentration", groups[is_matched & (len(voters) > 1)])]
