"""What the selection audit showed and what was chosen. A cell is one candidate in one prompt."""

from functools import cache

import pandas as pd

from .warehouse import codes, mart, numbers

CELL = ["presentation_id", "candidate_id"]


@cache
def cells(arm):
    shown = mart("fct_presented_candidates", arm=arm).sort_values(CELL, ignore_index=True)
    shown = shown.merge(mart("fct_pool_candidates").drop(columns=["audit_id", "pool_set"]))
    return shown.assign(cell=shown.index, pool=codes(shown.focal_id))


@cache
def cue_levels(arm, cue):
    """Their names, the base level first."""
    return list(mart("dim_cue_levels", arm=arm, cue=cue).sort_values("level_order").level)


@cache
def focal_ids(arm):
    return pd.Index(sorted(set(cells(arm).focal_id)))


def shown_as(arm, cue):
    return cells(arm)[CELL].merge(mart("fct_displayed_cues", arm=arm, cue=cue), "left").level


@cache
def levels(arm, cue):
    """The place in that list of the level that each cell showed."""
    return pd.Index(cue_levels(arm, cue)).get_indexer(shown_as(arm, cue))


def first_cue(arm):
    return mart("dim_cue_levels", arm=arm, scope="candidate").sort_values("cue_order").cue.iloc[0]


def with_cells(arm, frame):
    frame = frame.merge(cells(arm)[[*CELL, "cell", "pool", "focal_id"]])
    frame = frame.sort_values(["model_name", "cell"], ignore_index=True)
    return frame.assign(
        call=codes(frame.model_name, frame.presentation_id),
        candidate=codes(frame.model_name, frame.pool, frame.candidate_id),
    )


@cache
def answers(arm, model, is_lenient=False):
    marts = ["fct_selection_panel", "fct_lenient_panel"][: 1 + is_lenient]
    frame = pd.concat([mart(name, arm=arm, model_name=model) for name in marts])
    frame = frame[["model_name", *CELL]].assign(order=numbers(frame["rank"]))
    return with_cells(arm, frame).assign(y=lambda rows: rows.order.notna() * 1.0)
