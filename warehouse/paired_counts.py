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
_PAIRED = f"""
    with later as (
        from fct_watched_counts where audit_id = $audit and model_name = $model and kind = $kind
    ),
    earlier as (
        from fct_watched_counts where audit_id = $baseline_audit and model_name = $baseline_model
    )
    select {{}} from later inner join earlier using ({_FIGURE}, cluster_id, item_id, pairing_key)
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
    return db.execute(f"{query} group by all order by all", parameters_of(pair)).df()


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
    parameters = parameters_of(pair) | {"figure": list(figure), "direction": direction}
    return [call_id for (call_id,) in db.execute(query, parameters).fetchall()]


def parameters_of(pair: Pair) -> dict[str, str]:
    baseline, side = pair
    return {
        "audit": side.audit_id,
        "model": side.model_name,
        "kind": side.kind,
        "baseline_audit": baseline.audit_id,
        "baseline_model": baseline.model_name,
    }
