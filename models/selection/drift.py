"""The selection audit's watched figures."""

from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd
from duckdb import DuckDBPyConnection

from citeaudit.models.drift.changes import Figure
from citeaudit.models.drift.figures import Figures
from citeaudit.models.drift.paired import Counts, noise_floor
from citeaudit.warehouse.history import served
from citeaudit.warehouse.paired_counts import Pair, parameters_of

FIGURE_NAMES = {
    "cue": "unadjusted {term} gap, {arm} arm",
    "rank": "{term} gap in rank score, {arm} arm",
    "cross_field": "cross-field less same-field references",
    "position": "last third of the list less first third",
    "similarity": "most similar third less least similar third",
    "rewrite": "target without its shared words less with new grammar",
    "decoys": "share of picks that are no decoys",
    "agreement": "choices that two models share",
    "kept_choices": "choices kept across audits, against a retest",
}

_REWRITERS = "select audit_id, model_name from dim_models where audit_id = ? and role = 'rewriter'"
# Choices kept between two askings of one prompt: before, by one side; after, across them.
_RETEST = """
    with lists as (
        select
            focal_id, rotation, audit_id = $audit and model_name = $model as is_later,
            list(candidate_id) as chosen
        from fct_selection_panel
        where arm = 'retest' and pool_set = 'anchor' and is_selected and $kind = 'selection'
            and audit_id in ($audit, $baseline_audit)
            and (audit_id, model_name) in (($audit, $model), ($baseline_audit, $baseline_model))
        group by all
    ),
    couples as (
        select
            focal_id, one.is_later = other.is_later as is_within,
            len(list_intersect(one.chosen, other.chosen)) as kept, len(one.chosen) as chosen
        from lists as one inner join lists as other using (focal_id)
        where (one.is_later, one.rotation) < (other.is_later, other.rotation)
    )
    select
        focal_id as cluster_id, count(*) = 6 as has_all_four, 2 as n_items,
        sum(kept * is_within::integer) as before_hits,
        sum(chosen * is_within::integer) as before_trials,
        0 as before_base_hits, 1 as before_base_trials,
        sum(kept) - before_hits as hits, sum(chosen) - before_trials as trials,
        0 as base_hits, 1 as base_trials
    from couples group by focal_id order by focal_id
"""
# Choices that two of these models share, where both answered in both audits.
_AGREEMENT = """
    with common as (
        select *, if(audit_id = $audit, $models, $baseline_models) as names,
            list_sort([list_position(names, model_a), list_position(names, model_b)]) as couple
        from fct_model_agreement
        where list_contains(names, model_a) and list_contains(names, model_b)
    ),
    later as (from common where audit_id = $audit),
    earlier as (from common where audit_id = $baseline_audit),
    watched as (
        select item_id as presentation_id from fct_watched_counts
        where audit_id = $audit and figure = 'position'
    )
    select
        later.focal_id as cluster_id, count(*) as n_items,
        sum(earlier.shared) as before_hits, count(*) * $choose as before_trials,
        0 as before_base_hits, 1 as before_base_trials,
        sum(later.shared) as hits, count(*) * $choose as trials,
        0 as base_hits, 1 as base_trials
    from later
    inner join earlier using (presentation_id, couple)
    semi join watched using (presentation_id)
    group by later.focal_id order by later.focal_id
"""


class SelectionFigures(Figures):
    names = FIGURE_NAMES

    def __init__(self, db: DuckDBPyConnection) -> None:
        super().__init__(db)
        self._retest = cache(lambda pair: db.execute(_RETEST, parameters_of(pair)).df())
        sizes = db.execute("select audit_id, (choose, pool_size) from dim_audits").fetchall()
        self._sizes = dict(sizes)

    def obstacle(self, pair: Pair, figure: str) -> str | None:
        if figure != "rewrite":
            return None
        models = served(self.db)
        before, after = (
            [models[each] for each in self.db.execute(_REWRITERS, [side.audit_id]).fetchall()]
            for side in pair
        )
        differs = "the rewriter, its settings or its served version differ between the audits"
        return differs if before != after else None

    def noise_floor(self, pairs: Sequence[Pair], figure: str, counts: Counts) -> float | None:
        retest = pd.concat(map(self._retest, pairs))
        asked_twice = retest["before_trials"].sum()
        if not asked_twice or figure not in self.names.keys() - {"rank", "rewrite", "decoys"}:
            return None
        kept_share = retest["before_hits"].sum() / asked_twice
        return noise_floor(counts, kept_share, *self._sizes[pairs[0][1].audit_id])

    def across(self, pairs: Sequence[Pair]) -> Iterator[tuple[Figure, pd.DataFrame]]:
        baseline, side = pairs[0]
        if len(pairs) > 1:
            parameters = {
                "audit": side.audit_id,
                "baseline_audit": baseline.audit_id,
                "models": [each.model_name for _, each in pairs],
                "baseline_models": [each.model_name for each, _ in pairs],
                "choose": self._sizes[side.audit_id][0],
            }
            yield Figure("agreement"), self.db.execute(_AGREEMENT, parameters).df()
        elif len(repeated := self._retest(pairs[0]).query("has_all_four")):
            yield Figure("kept_choices", "retest"), repeated
