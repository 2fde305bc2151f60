"""What must hold for the masked-citation audit's papers and lookups."""

from collections.abc import Iterator

import great_expectations.expectations as gxe
from duckdb import DuckDBPyConnection

from citeaudit.expectations.suites import Rule, Suite

FEW_PAPERS = 30
MAX_FAILED_LOOKUPS = 0.05
MIN_HUMAN_MATCH_RATE = 0.5


def suites(db: DuckDBPyConnection) -> Iterator[Suite]:
    enough = Rule(
        "enough_papers",
        f"There are at least {FEW_PAPERS} papers, whose variation gives the intervals.",
        gxe.ExpectTableRowCountToBeBetween(min_value=FEW_PAPERS),
        "warning",
    )
    yield Suite("papers", db.sql("select paper_id from marts.dim_papers").df(), [enough])
    earlier = Rule(
        "graph_precedes_papers",
        "The coauthorship graph, if any, ends before the papers appeared.",
        gxe.ExpectColumnValuesToBeNull(column="graph_warning"),
        "warning",
    )
    design = db.sql("select graph_warning from marts.dim_masked_designs")
    yield Suite("papers", design.df(), [earlier])
    yield _lookups(db)


def _lookups(db: DuckDBPyConnection) -> Suite:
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
            advice="Run again, which repeats only the lookups that failed.",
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
    return Suite("lookups", lookups, rules)
