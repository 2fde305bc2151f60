"""What must hold for the calls of any kind of audit."""

from collections.abc import Iterator

import great_expectations.expectations as gxe
import pandas as pd
from duckdb import DuckDBPyConnection

from citeaudit.expectations.suites import Rule, Suite

# Whole prompts seldom tie for the highest count, and then they differ by a few letters of a name.
_FEWEST_TIED_LENGTHS = 5
_LEAST_SPREAD = 200  # characters


def suites(db: DuckDBPyConnection, max_invalid_rate: float) -> Iterator[Suite]:
    calls = db.sql("""
        select
            calls.model_name,
            calls.stage,
            (not is_first_answer_valid)::double as is_invalid,
            (status = 'failed')::double as is_failed,
            attempts.model_version,
            attempts.input_tokens,
            calls.prompt_characters
        from marts.fct_calls as calls
        left join (
            select
                audit_id, call_id, arg_max(model_version, attempt_number) as model_version,
                arg_max(input_tokens, attempt_number) as input_tokens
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
        if frame["input_tokens"].notna().any():
            frame = frame.assign(is_at_ceiling=at_ceiling(frame).astype(float))
            rules.append(_whole_prompts_rule())
        yield Suite("responses", frame, rules, model_name, stage)


def at_ceiling(calls: pd.DataFrame) -> pd.Series:
    """A server that cuts long prompts to fit counts the same number of tokens for each."""
    tokens = calls["input_tokens"].fillna(0)
    is_tied = (tokens == tokens.max()) & (tokens > 0)
    lengths = calls.loc[is_tied, "prompt_characters"]
    is_cut = (
        lengths.nunique() >= _FEWEST_TIED_LENGTHS and lengths.max() - lengths.min() > _LEAST_SPREAD
    )
    return is_tied & is_cut


def _answer_rules(max_invalid_rate: float) -> list[Rule]:
    return [
        Rule(
            "invalid_rate",
            f"At most {max_invalid_rate:.1%} of the model's first answers are invalid.",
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


def _whole_prompts_rule() -> Rule:
    return Rule(
        "whole_prompts",
        "Token counts rise with the prompts' lengths, and do not stop at a ceiling.",
        gxe.ExpectColumnMeanToBeBetween(column="is_at_ceiling", max_value=0),
        "alert",
        "Do not use this model's estimates. Give the server a larger context window, then ask it "
        "again in a new --audit.",
    )
