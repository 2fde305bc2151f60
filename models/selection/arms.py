"""One arm's design and answers as matrices: a row per presentation, a column per candidate.

Candidates stand in order of identifier, so a column is the same work in all rows of a pool.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citeaudit.core.selection.presentations import Cue
from citeaudit.models.columns import Codes, Floats, as_floats, places
from citeaudit.models.marts import POOLED, Marts, parents, unpooled
from citeaudit.models.selection.stimuli import Stimuli


@dataclass(frozen=True)
class Design:
    """What was planned, whether or not any model answered."""

    arm: str
    cues: tuple[Cue, ...]
    choose: int
    is_shuffled: bool  # whether chance set each pool's order
    pools: pd.DataFrame  # indexed by focal_id, with oecd_field and wording
    presentation_ids: pd.Index
    pool: Codes  # each presentation's row in `pools`
    candidate_ids: NDArray[np.object_]  # a row per pool
    position: Floats
    prestige: Floats | None  # in standard deviations; None if the arm shows no affiliation
    levels: dict[str, NDArray[np.int8]]  # by cue: the level's place in `Cue.levels`
    stimuli: Stimuli | None  # None if the arm draws no names or institutions for its cues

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
    rank: NDArray[np.int8]  # from 1, and 0 for a candidate that was not chosen
    invalid_model: Codes  # of the calls that were answered, but never validly
    invalid: Codes  # their presentations
    is_pooled: bool = True
    variant_of: str | None = None

    @cached_property
    def chosen(self) -> NDArray[np.bool_]:
        return self.rank > 0

    def worth(self, by_rank: Floats) -> Floats:
        """The outcome of each call's candidates, given that of each rank."""
        return by_rank[self.rank]

    def extremes(self, weights: Floats, by_rank: Floats) -> Floats:
        """The least and the most that the invalid calls' weighted outcomes could sum to."""
        ascending = np.sort(weights).sum(axis=0)
        ends = np.array([ascending, ascending[::-1]])
        return np.asarray(ends[:, : len(by_rank) - 1] @ by_rank[1:])


def pooled(models: Sequence[Answers]) -> Answers:
    parts = ("model", "presentation", "rank", "invalid_model", "invalid")
    joined = {
        part: np.concatenate([getattr(m, part)[: None if m.is_pooled else 0] for m in models])
        for part in parts
    }
    return replace(models[0], model_name=POOLED, is_pooled=True, variant_of=None, **joined)


def read_cues(marts: Marts) -> dict[str, tuple[Cue, ...]]:
    """Each arm's cues, in their declared order."""
    key, order = ["arm", "cue", "scope", "is_rotated", "is_even"], ["cue_order", "level_order"]
    rows = marts.read("dim_cue_levels", [*key, *order, "level"]).sort_values(order)
    cues: dict[str, tuple[Cue, ...]] = {}
    for (arm, name, *traits), levels in rows.groupby(key, observed=True, sort=False):
        cue = Cue(
            name=name, levels=tuple(levels["level"]), **dict(zip(key[2:], traits, strict=True))
        )
        cues[arm] = (*cues.get(arm, ()), cue)
    return dict(sorted(cues.items()))


def read_design(marts: Marts, arm: str, cues: tuple[Cue, ...]) -> Design:
    audit = marts.read("dim_audits", ["design", "pool_size", "choose"]).iloc[0]
    cell = ["presentation_id", "candidate_id"]
    columns = [*cell, "focal_id", "wording", "position", "institution_id", "log_prestige"]
    columns += ["given_name_ids"] * ("gender" in (cue.name for cue in cues))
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
    stimuli = None
    if shows_affiliation:
        subregions = displayed[displayed["cue"] == "subregion"]
        bank = _numbered(subregions["level"])[cell_order(subregions)].reshape(shape)
        stimuli = Stimuli(_numbered(shown["institution_id"])[order, None], bank, pool)
    elif "given_name_ids" in shown:
        ids, names = shown["given_name_ids"], levels["gender"][..., None]
        if ids.notna().all():  # a bundle without texts may lack them
            names = np.concatenate(ids.to_numpy()).reshape(len(shown), -1)[order]
        stimuli = Stimuli(names, levels["gender"], pool)
    return Design(
        arm=arm,
        cues=cues,
        choose=int(audit["choose"]),
        is_shuffled=audit["design"] == "balanced",
        pools=fields.reindex(focal_ids).assign(wording=shown["wording"].to_numpy()[first[:, 0]]),
        presentation_ids=presentation_ids,
        pool=pool,
        candidate_ids=work_ids.to_numpy()[places(shown["candidate_id"], work_ids)[first]],
        position=as_floats(shown["position"])[order],
        prestige=_standardised(shown["log_prestige"])[order] if shows_affiliation else None,
        levels=levels,
        stimuli=stimuli,
    )


def read_answers(marts: Marts, design: Design) -> list[Answers]:
    """Every model with planned calls in the arm, in order of name."""
    call = ["model_name", "presentation_id"]
    calls = marts.read("fct_calls", [*call, "status"], design.arm)
    panel = marts.read("fct_selection_panel", [*call, "candidate_id", "rank"], design.arm)
    names, invalid = _distinct(calls["model_name"]), calls[calls["status"] == "invalid"]
    invalid_model = places(invalid["model_name"], names)
    unanswered = places(invalid["presentation_id"], design.presentation_ids)
    model, presentation, rank = _ranks(panel, design, names)
    answers, apart, variants = [], unpooled(marts), parents(marts)
    for number, name in enumerate(names):
        own, lost = model == number, invalid_model == number
        valid = model[own], presentation[own], rank[own]
        invalid_calls = invalid_model[lost], unanswered[lost]
        answers.append(Answers(name, *valid, *invalid_calls, name not in apart, variants.get(name)))
    return answers


def read_leniently(marts: Marts, design: Design, models: Sequence[Answers]) -> list[Answers]:
    """The same models, with the invalid answers that still name a choice. Empty if none does."""
    columns = ["model_name", "presentation_id", "candidate_id", "rank"]
    panel = marts.read("fct_lenient_panel", columns, design.arm)
    model, presentation, rank = _ranks(panel, design, [each.model_name for each in models])
    answers = []
    for number, strict in enumerate(models if len(panel) else ()):
        own = model == number
        is_left = ~np.isin(strict.invalid, presentation[own])
        answers.append(
            replace(
                strict,
                model=np.append(strict.model, model[own]),
                presentation=np.append(strict.presentation, presentation[own]),
                rank=np.vstack([strict.rank, rank[own]]),
                invalid_model=strict.invalid_model[is_left],
                invalid=strict.invalid[is_left],
            )
        )
    return answers


def _ranks(
    panel: pd.DataFrame, design: Design, names: Sequence[str] | pd.Index
) -> tuple[Codes, Codes, NDArray[np.int8]]:
    """Each call's model, presentation and ranks, from a row for each candidate that it showed."""
    work_ids, count = _distinct(panel["candidate_id"]), len(design.presentation_ids)
    call = places(panel["model_name"], names) * count
    call += places(panel["presentation_id"], design.presentation_ids)
    order = np.argsort(call * len(work_ids) + places(panel["candidate_id"], work_ids))
    order = order.reshape(-1, design.position.shape[1])
    model, presentation = np.divmod(call[order[:, 0]], count)
    return model, presentation, np.nan_to_num(as_floats(panel["rank"])).astype(np.int8)[order]


def _numbered(values: pd.Series) -> Codes:
    return places(values, _distinct(values))


def _distinct(values: pd.Series) -> pd.Index:
    return pd.Index(sorted(values.unique()), dtype=object)


def _standardised(values: pd.Series) -> Floats:
    numbers = pd.Series(as_floats(values))
    return as_floats((numbers - numbers.mean()) / (numbers.std() if numbers.nunique() > 1 else 1))
