"""What must hold for the selection audit's corpus, plan and retained answers."""

from collections.abc import Iterator

import great_expectations.expectations as gxe
from duckdb import DuckDBPyConnection

from citeaudit.expectations.suites import Rule, Suite, always

FEW_POOLS = 30


def suites(db: DuckDBPyConnection) -> Iterator[Suite]:
    pool_size, choose = db.sql("select pool_size, choose from marts.dim_audits").fetchall()[0]
    yield from _corpus(db)
    yield from _plan(db, pool_size)
    yield _retained_answers(db, choose)


def _corpus(db: DuckDBPyConnection) -> Iterator[Suite]:
    works = db.sql("""
        select work_id, least(length(trim(title)), length(trim(abstract))) as shortest_text
        from marts.dim_works
    """)
    yield Suite(
        "corpus",
        works.df(),
        [
            Rule(
                "works_are_distinct",
                "No work is in the corpus twice.",
                gxe.ExpectColumnValuesToBeUnique(column="work_id"),
            ),
            Rule(
                "works_have_text",
                "Every work has a title and an abstract.",
                gxe.ExpectColumnValuesToBeBetween(column="shortest_text", min_value=1),
            ),
        ],
    )
    pools = db.sql("""
        select count_if(candidate_id = focal_id) as self_references
        from marts.fct_pool_candidates group by focal_id
    """)
    yield Suite(
        "corpus",
        pools.df(),
        [
            always("focal_is_no_candidate", "No paper is in its own pool.", "self_references", 0),
            Rule(
                "enough_pools",
                f"There are at least {FEW_POOLS} pools, the fewest that intervals were tested on.",
                gxe.ExpectTableRowCountToBeBetween(min_value=FEW_POOLS),
                "warning",
            ),
        ],
    )


def _plan(db: DuckDBPyConnection, pool_size: int) -> Iterator[Suite]:
    presentations = db.sql("""
        select count(distinct candidate_id) as candidates
        from marts.fct_presented_candidates group by presentation_id
    """)
    description = f"Every prompt shows {pool_size} distinct candidates."
    yield Suite(
        "plan",
        presentations.df(),
        [always("pools_are_full", description, "candidates", pool_size)],
    )
    rotated = always("cues_rotate", "Each candidate has each level equally often.", "spread", 0)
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
            select arm, cue, count(*) as levels from marts.dim_cue_levels
            where scope = 'candidate' and {promise} group by all
        ),
        shown as (
            select arm, cue, levels, {unit}, level, count(*) as times
            from marts.fct_displayed_cues inner join promised using (arm, cue) group by all
        )
        select max(times) - if(count(*) < levels, 0, min(times)) as spread
        from shown group by arm, cue, levels, {unit}
    """


def _retained_answers(db: DuckDBPyConnection, choose: int) -> Suite:
    answers = db.sql("""
        with found as (
            select call_id, count_if(is_selected) as found
            from marts.fct_selection_panel group by call_id
        )
        select json_array_length(attempts.answer) as listed, coalesce(found.found, 0) as found
        from marts.fct_attempts as attempts
        inner join marts.fct_calls as calls using (call_id)
        left join found using (call_id)
        where attempts.is_retained and calls.stage = 'selection'
    """)
    return Suite(
        "responses",
        answers.df(),
        [
            always(
                "answers_have_the_count", f"A retained answer lists {choose}.", "listed", choose
            ),
            always(
                "answers_are_distinct_candidates",
                f"A retained answer names {choose} distinct candidates of its pool.",
                "found",
                choose,
            ),
        ],
    )
