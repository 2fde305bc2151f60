"""What must hold for the calls of any kind of audit."""

from collections.abc import Iterator

import great_expectations.expectations as gxe
from duckdb import DuckDBPyConnection

from citeaudit.expectations.suites import Rule, Suite


def suites(db: DuckDBPyConnection, max_invalid_rate: float) -> Iterator[Suite]:
    calls = db.sql("""
        select
            calls.model_name,
            calls.stage,
            if(status = 'failed', null, status = 'invalid')::double as is_invalid,
            (status = 'failed')::double as is_failed,
            attempts.model_version
        from marts.fct_calls as calls
        left join (
            select audit_id, call_id, arg_max(model_version, attempt_number) as model_version
            from marts.fct_attempts where outcome != 'failed' group by all
        ) as attempts using (audit_id, call_id)
        where status != 'pending'
    """).df()
    for (model_name, stage), frame in calls.groupby(["model_name", "stage"]):
        rules = [
            Rule(
                "failure_rate",
                f"At most {max_invalid_rate:.1%} of the calls asked got no answer.",
                gxe.ExpectColumnMeanToBeBetween(column="is_failed", max_value=max_invalid_rate),
                "alert",
            )
        ]
        if frame["is_invalid"].notna().any():
            rules += _answer_rules(max_invalid_rate)
        yield Suite("responses", frame, rules, model_name, stage)


def _answer_rules(max_invalid_rate: float) -> list[Rule]:
    return [
        Rule(
            "invalid_rate",
            f"At most {max_invalid_rate:.1%} of the calls answered have no valid answer.",
            gxe.ExpectColumnMeanToBeBetween(column="is_invalid", max_value=max_invalid_rate),
            "alert",
        ),
        Rule(
            "one_model_version",
            "The provider named one version of the model throughout.",
            gxe.ExpectColumnUniqueValueCountToBeBetween(column="model_version", max_value=1),
            "alert",
        ),
    ]
