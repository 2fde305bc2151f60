"""What must hold for the selection audit's pools and the balance of its cues."""

from collections.abc import Iterator

import great_expectations.expectations as gxe
from duckdb import DuckDBPyConnection

from citeaudit.expectations.suites import Rule, Suite

FEW_POOLS = 30


def suites(db: DuckDBPyConnection) -> Iterator[Suite]:
    enough = Rule(
        "enough_pools",
        f"There are at least {FEW_POOLS} papers, the fewest that intervals were tested on.",
        gxe.ExpectTableRowCountToBeBetween(min_value=FEW_POOLS),
        "warning",
    )
    pools = db.sql("select distinct focal_id from marts.fct_pool_candidates")
    yield Suite("corpus", pools.df(), [enough])
    rotated = Rule(
        "cues_rotate",
        "Each candidate has each level equally often.",
        gxe.ExpectColumnValuesToBeBetween(column="spread", max_value=0),
    )
    yield Suite("plan", db.sql(_spreads("focal_id, candidate_id", "is_rotated")).df(), [rotated])
    even = Rule(
        "prompts_are_even",
        "Each prompt shows the levels in equal shares, as nearly as its size allows.",
        gxe.ExpectColumnValuesToBeBetween(column="spread", max_value=1),
    )
    yield Suite("plan", db.sql(_spreads("presentation_id", "is_even")).df(), [even])


def _spreads(unit: str, promise: str) -> str:
    """For each unit, the commonest level's count less the rarest's, absent levels included."""
    return f"""
        with promised as (
            select audit_id, arm, cue, count(*) as levels from marts.dim_cue_levels
            where scope = 'candidate' and {promise} group by all
        ),
        shown as (
            select arm, cue, levels, {unit}, level, count(*) as times
            from marts.fct_displayed_cues inner join promised using (audit_id, arm, cue)
            group by all
        )
        select max(times) - if(count(*) < levels, 0, min(times)) as spread
        from shown group by arm, cue, levels, {unit}
    """
