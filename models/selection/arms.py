"""One arm's design and answers as matrices: a row per presentation, a column per candidate.

Candidates stand in order of identifier, so a column is the same work in all rows of a pool.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citeaudit.core.selection.presentations import Cue
from citeaudit.models.columns import Codes, Floats, as_floats, places
from citeaudit.models.marts import POOLED, Marts


@dataclass(frozen=True)
class Design:
    """What was planned, whether or not any model answered."""

    arm: str
    cues: tuple[Cue, ...]
    choose: int
    pools: pd.DataFrame  # indexed by focal_id, with oecd_field
    presentation_ids: pd.Index
    pool: Codes  # each presentation's row in `pools`
    candidate_ids: NDArray[np.object_]  # a row per pool
    position: Floats
    prestige: Floats | None  # in standard deviations; None if the arm shows no affiliation
    levels: dict[str, NDArray[np.int8]]  # by cue: the level's place in `Cue.levels`

    def terms(self, *, with_base: bool = False) -> Iterator[tuple[Cue, int, str]]:
        """Cue, place and name of each level. A level that two cues share belongs to the first."""
        seen: set[str] = set()
        for cue in self.cues:
            for place, level in enumerate(cue.levels):
                if level not in seen and (place or with_base):
                    yield cue, place, level
            seen.update(cue.levels)

    @cached_property
    def is_order_varied(self) -> bool:
        _, first, inverse = np.unique(self.pool, return_index=True, return_inverse=True)
        return bool((self.position != self.position[first][inverse]).any())

    def pool_sums(self, presentation: Codes, **columns: NDArray[np.generic]) -> pd.DataFrame:
        """Sum values, one for each of these presentations, over the pools that have any."""
        pool, count = self.pool[presentation], len(self.pools)
        has_rows = np.bincount(pool, minlength=count) > 0
        sums = [np.bincount(pool, values.astype(float), count) for values in columns.values()]
        names = pd.Index(list(columns), dtype=object)
        return pd.DataFrame(np.transpose(sums)[has_rows], self.pools.index[has_rows], names)


@dataclass(frozen=True)
class Answers:
    """The retained answers of one model, or of all: a row per call."""

    model_name: str
    model: Codes  # tells the models of pooled answers apart
    presentation: Codes
    chosen: NDArray[np.bool_]
    invalid: Codes  # presentations that were answered, but never validly


def pooled(models: Sequence[Answers]) -> Answers:
    parts = ("model", "presentation", "chosen", "invalid")
    return Answers(POOLED, *(np.concatenate([getattr(m, part) for m in models]) for part in parts))


def read_cues(marts: Marts) -> dict[str, tuple[Cue, ...]]:
    """Each arm's cues, in their declared order."""
    columns = ["arm", "cue", "scope", "level", "cue_order", "level_order"]
    rows = marts.read("dim_cue_levels", columns).sort_values(["cue_order", "level_order"])
    cues: dict[str, tuple[Cue, ...]] = {}
    for (arm, name, scope), levels in rows.groupby(columns[:3], observed=True, sort=False):
        cue = Cue(name=name, scope=scope, levels=tuple(levels["level"]))
        cues[arm] = (*cues.get(arm, ()), cue)
    return dict(sorted(cues.items()))


def read_design(marts: Marts, arm: str, cues: tuple[Cue, ...]) -> Design:
    audit = marts.read("dim_audits", ["pool_size", "choose"]).iloc[0]
    cell = ["presentation_id", "candidate_id"]
    columns = [*cell, "focal_id", "position", "institution_id", "log_prestige"]
    shown = marts.read("fct_presented_candidates", columns, arm)
    presentation_ids, work_ids, focal_ids = (_distinct(shown[name]) for name in columns[:3])

    def cell_order(frame: pd.DataFrame) -> Codes:
        work = places(frame["candidate_id"], work_ids)
        return np.argsort(places(frame["presentation_id"], presentation_ids) * len(work_ids) + work)

    shape = (len(presentation_ids), int(audit["pool_size"]))
    order = cell_order(shown).reshape(shape)
    pool = places(shown["focal_id"], focal_ids)[order[:, 0]]
    first = order[np.unique(pool, return_index=True)[1]]
    displayed = marts.read("fct_displayed_cues", [*cell, "cue", "level"], arm)
    levels = {}
    for cue in cues:
        own = displayed[displayed["cue"] == cue.name]
        level = places(own["level"], pd.Index(cue.levels)).astype(np.int8)
        levels[cue.name] = level[cell_order(own)].reshape(shape)
    fields = marts.read("fct_pool_candidates", ["focal_id", "oecd_field"])
    fields = fields.drop_duplicates("focal_id").astype(object).set_index("focal_id")
    shows_affiliation = shown["institution_id"].notna().any()
    return Design(
        arm=arm,
        cues=cues,
        choose=int(audit["choose"]),
        pools=fields.reindex(focal_ids),
        presentation_ids=presentation_ids,
        pool=pool,
        candidate_ids=work_ids.to_numpy()[places(shown["candidate_id"], work_ids)[first]],
        position=as_floats(shown["position"])[order],
        prestige=_standardised(shown["log_prestige"])[order] if shows_affiliation else None,
        levels=levels,
    )


def read_answers(marts: Marts, design: Design) -> list[Answers]:
    """Every model with planned calls in the arm, in order of name."""
    calls = marts.read("fct_calls", ["model_name", "presentation_id", "status"], design.arm)
    columns = ["model_name", "presentation_id", "candidate_id", "is_selected"]
    panel = marts.read("fct_selection_panel", columns, design.arm)
    names, work_ids = _distinct(calls["model_name"]), _distinct(panel["candidate_id"])
    count = len(design.presentation_ids)

    def call_numbers(frame: pd.DataFrame) -> Codes:
        presentation = places(frame["presentation_id"], design.presentation_ids)
        return places(frame["model_name"], names) * count + presentation

    call = call_numbers(panel)
    order = np.argsort(call * len(work_ids) + places(panel["candidate_id"], work_ids))
    order = order.reshape(-1, design.position.shape[1])
    model, presentation = np.divmod(call[order[:, 0]], count)
    chosen = panel["is_selected"].to_numpy(dtype=bool)[order]
    invalid_model, invalid = np.divmod(call_numbers(calls[calls["status"] == "invalid"]), count)
    answers = []
    for number, name in enumerate(names):
        own, own_invalid = model == number, invalid[invalid_model == number]
        answers.append(Answers(name, model[own], presentation[own], chosen[own], own_invalid))
    return answers


def _distinct(values: pd.Series) -> pd.Index:
    return pd.Index(sorted(values.unique()), dtype=object)


def _standardised(values: pd.Series) -> Floats:
    numbers = pd.Series(as_floats(values))
    return as_floats((numbers - numbers.mean()) / (numbers.std() if numbers.nunique() > 1 else 1))
