"""Sums the watched counts by cluster, over the items that both sides of a comparison answered.

Each frame has a row per cluster, in order. A baseline's counts have the prefix `before_`.
"""

from collections.abc import Sequence

import pandas as pd
from duckdb import DuckDBPyConnection

from citeaudit.warehouse.history import Side

Pair = tuple[Side, Side]  # the baseline, then the side that is compared with it

_FIGURE = "figure, arm, term"
_SUMS = """
    sum({0}.hits) as {1}hits, sum({0}.trials) as {1}trials,
    sum(coalesce({0}.base_hits, 0)) as {1}base_hits,
    sum(coalesce({0}.base_trials, 1)) as {1}base_trials
"""
# The prompt's hash is part of the match, so that only the very same question is ever paired.
_PAIRED = f"""
    with later as (
        from fct_watched_counts where audit_id = $audit and model_name = $model and kind = $kind
    ),
    earlier as (
        from fct_watched_counts where audit_id = $baseline_audit and model_name = $baseline_model
    )
    select {{}} from later inner join earlier using ({_FIGURE}, cluster_id, item_id, prompt_sha256)
"""


def own_counts(db: DuckDBPyConnection, side: Side) -> pd.DataFrame:
    query = f"""
        select {_FIGURE}, cluster_id, count(*) as n_items, {_SUMS.format("own", "")}
        from fct_watched_counts as own where audit_id = ? and model_name = ? and kind = ?
        group by all order by all
    """
    return db.execute(query, [side.audit_id, side.model_name, side.kind]).df()


def paired_counts(db: DuckDBPyConnection, pair: Pair) -> pd.DataFrame:
    sums = f"{_SUMS.format('earlier', 'before_')}, {_SUMS.format('later', '')}"
    query = _PAIRED.format(f"{_FIGURE}, cluster_id, count(*) as n_items, {sums}")
    return db.execute(f"{query} group by all order by all", _parameters(pair)).df()


def most_changed_calls(
    db: DuckDBPyConnection, pair: Pair, figure: Sequence[str], direction: float
) -> list[str]:
    """The three later calls that moved furthest in this direction."""
    rate = "coalesce({0}.hits / nullif({0}.trials, 0), 0)"
    base_rate = "coalesce({0}.base_hits / nullif({0}.base_trials, 0), 0)"
    later, earlier = (f"({rate} - {base_rate})".format(side) for side in ("later", "earlier"))
    query = f"""
        {_PAIRED.format("later.call_id")} where [{_FIGURE}] = $figure
        order by $direction * ({later} - {earlier}) desc, later.call_id limit 3
    """
    parameters = _parameters(pair) | {"figure": list(figure), "direction": direction}
    return [call_id for (call_id,) in db.execute(query, parameters).fetchall()]


def retest_counts(db: DuckDBPyConnection, pair: Pair) -> pd.DataFrame:
    """Choices kept between two askings of one prompt: before, by one side; after, across them."""
    query = """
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
    return db.execute(query, _parameters(pair)).df()


def agreement_counts(db: DuckDBPyConnection, pairs: Sequence[Pair]) -> pd.DataFrame:
    """Choices that two of these models share, where both answered in both audits."""
    query = """
        with common as (
            from fct_model_agreement
            where list_contains($models, model_a) and list_contains($models, model_b)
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
        inner join earlier using (presentation_id, model_a, model_b)
        semi join watched using (presentation_id)
        group by later.focal_id order by later.focal_id
    """
    baseline, side = pairs[0]
    parameters = {
        "audit": side.audit_id,
        "baseline_audit": baseline.audit_id,
        "models": [each.model_name for _, each in pairs],
        "choose": side.choose,
    }
    return db.execute(query, parameters).df()


def _parameters(pair: Pair) -> dict[str, str]:
    baseline, side = pair
    return {
        "audit": side.audit_id,
        "model": side.model_name,
        "kind": side.kind,
        "baseline_audit": baseline.audit_id,
        "baseline_model": baseline.model_name,
    }
