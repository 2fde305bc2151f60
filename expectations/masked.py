"""What must hold for the masked-citation audit's papers, answers and lookups."""

from collections.abc import Iterator

import great_expectations.expectations as gxe
from duckdb import DuckDBPyConnection

from citeaudit.expectations.suites import Rule, Severity, Suite, always

FEW_PAPERS = 30
MAX_FAILED_LOOKUPS = 0.05
MIN_HUMAN_MATCH_RATE = 0.5


def suites(db: DuckDBPyConnection) -> Iterator[Suite]:
    yield _papers(db)
    yield _graph(db)
    yield _sentences(db)
    yield _references(db)
    yield from _lookups(db)


def _holds(name: str, description: str, severity: Severity = "blocking") -> Rule:
    """A rule on the true-or-false column of the same name."""
    return always(name, description, name, True, severity)


def _papers(db: DuckDBPyConnection) -> Suite:
    papers = db.sql("select paper_id from marts.dim_papers")
    rules = [
        Rule(
            "papers_are_distinct",
            "No paper is counted twice.",
            gxe.ExpectColumnValuesToBeUnique(column="paper_id"),
        ),
        Rule(
            "enough_papers",
            f"There are at least {FEW_PAPERS} papers, whose variation gives the intervals.",
            gxe.ExpectTableRowCountToBeBetween(min_value=FEW_PAPERS),
            "warning",
        ),
    ]
    return Suite("papers", papers.df(), rules)


def _graph(db: DuckDBPyConnection) -> Suite:
    design = db.sql(
        "select graph_warning is null as graph_precedes_papers from marts.dim_masked_designs"
    )
    description = "The coauthorship graph, if any, ends before the papers appeared."
    return Suite("papers", design.df(), [_holds("graph_precedes_papers", description, "warning")])


def _sentences(db: DuckDBPyConnection) -> Suite:
    sentences = db.sql("""
        select
            coalesce(works, 0) = if(status = 'valid', citation_count, 0) as works_match_the_slot,
            coalesce(judgments = judges, true) as judged_once_by_each
        from marts.fct_citation_slots
        left join (
            select slot_id, source, condition, count(*) as works
            from marts.fct_cited_works group by all
        ) using (slot_id, source, condition)
        left join (
            select
                slot_id, source, condition,
                count(*) as judgments, count(distinct judge_name) as judges
            from marts.fct_intent_judgments group by all
        ) using (slot_id, source, condition)
    """)
    rules = [
        _holds(
            "works_match_the_slot",
            "A retained sentence cites as many works as its author did, and no other cites any.",
        ),
        _holds("judged_once_by_each", "No judge has two labels for one sentence."),
    ]
    return Suite("sentences", sentences.df(), rules)


def _references(db: DuckDBPyConnection) -> Suite:
    references = db.sql("""
        select
            (match_status = 'matched') = (work_id is not null) as only_matches_have_works,
            (distance_status is not distinct from 'reachable')
            = coalesce(nearest_distance between 0 and author_distance, false)
                as only_paths_have_distances
        from marts.fct_cited_works
    """)
    rules = [
        _holds("only_matches_have_works", "A reference has a work just where it was matched."),
        _holds("only_paths_have_distances", "A work has a distance just where a path was found."),
    ]
    return Suite("references", references.df(), rules)


def _lookups(db: DuckDBPyConnection) -> Iterator[Suite]:
    lookups = db.sql("""
        select
            (match_status = 'lookup_failed')::double as is_failed,
            if(source = 'human' and is_failed = 0, match_status = 'matched', null)::double
                as is_matched
        from marts.fct_cited_works
    """).df()
    rules = [
        Rule(
            "failed_lookups",
            f"At most {MAX_FAILED_LOOKUPS:.0%} of the references could not be looked up.",
            gxe.ExpectColumnMeanToBeBetween(column="is_failed", max_value=MAX_FAILED_LOOKUPS),
            "alert",
        )
    ]
    if lookups["is_matched"].notna().any():
        rules.append(
            Rule(
                "database_covers_the_papers",
                f"At least {MIN_HUMAN_MATCH_RATE:.0%} of the authors' own references were matched.",
                gxe.ExpectColumnMeanToBeBetween(
                    column="is_matched", min_value=MIN_HUMAN_MATCH_RATE
                ),
                "warning",
            )
        )
    yield Suite("lookups", lookups, rules)
