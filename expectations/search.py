"""What must hold for the search audit's questions, answers and lookups."""

from collections.abc import Iterator

import great_expectations.expectations as gxe
from duckdb import DuckDBPyConnection

from citeaudit.expectations.suites import Rule, Suite

FEW_QUESTIONS = 30
MAX_FAILED_LOOKUPS = 0.01  # above it, a model gets no figure that rests on lookups
MIN_EXPECTED_FOUND = 0.8
MAX_UNREAD = 0.1

_LOOKUPS = """
    select (grade = 'unchecked')::double as is_failed from marts.fct_search_results
    where model_name = $model and not is_focal
"""
_EXPECTED = """
    select (status = 'unchecked')::double as is_failed,
        if(is_failed = 0, status != 'not_found', null)::double as is_found
    from marts.fct_search_expected
"""
_UNREAD = """
    select model_name, sum(unread_count) / nullif(sum(unread_count + returned_count), 0) as unread
    from marts.fct_search_answers group by all order by all
"""


def suites(db: DuckDBPyConnection) -> Iterator[Suite]:
    enough = Rule(
        "enough_questions",
        f"There are at least {FEW_QUESTIONS} questions, whose variation gives the intervals.",
        gxe.ExpectTableRowCountToBeBetween(min_value=FEW_QUESTIONS),
        "warning",
    )
    questions = db.sql("select question_id from marts.dim_search_questions").df()
    yield Suite("questions", questions, [enough])
    expected = db.sql(_EXPECTED).df()
    known = Rule(
        "database_holds_the_expected",
        f"The database holds at least {MIN_EXPECTED_FOUND:.0%} of the expected works.",
        gxe.ExpectColumnMeanToBeBetween(column="is_found", min_value=MIN_EXPECTED_FOUND),
        "warning",
    )
    rules = [_finished("expected_works_looked_up", "expected works")]
    yield Suite("expected", expected, rules + [known] * int(expected["is_found"].notna().any()))
    yield from _of_models(db)


def _of_models(db: DuckDBPyConnection) -> Iterator[Suite]:
    read = Rule(
        "references_read",
        f"At most {MAX_UNREAD:.0%} of what looks like a reference in its answers was left unread.",
        gxe.ExpectColumnMeanToBeBetween(column="unread", max_value=MAX_UNREAD),
        "warning",
    )
    for name, unread in db.sql(_UNREAD).df().dropna().groupby("model_name"):
        frame = db.execute(_LOOKUPS, {"model": name}).df().assign(unread=unread["unread"].item())
        rules = [_finished("results_looked_up", "model's references"), read]
        yield Suite("results", frame, rules, name, "search")


def _finished(name: str, what: str) -> Rule:
    return Rule(
        name,
        f"At most {MAX_FAILED_LOOKUPS:.0%} of the {what} could not be looked up.",
        gxe.ExpectColumnMeanToBeBetween(column="is_failed", max_value=MAX_FAILED_LOOKUPS),
        "alert",
        advice="Run again, which repeats only the lookups that failed.",
    )
