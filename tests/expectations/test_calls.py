import duckdb
import numpy as np
import pandas as pd
import pytest

from citeaudit.expectations import alerts, calls, suites

LENGTHS = np.random.default_rng(0).integers(17_000, 21_000, 36)


def raised(folder, lengths, tokens):
    frame = pd.DataFrame({"prompt_characters": lengths, "input_tokens": tokens}).reset_index()
    with duckdb.connect() as db:
        db.register("frame", frame)
        db.execute("""
            create schema marts;
            create table marts.fct_calls as
            select 'a' as audit_id, index as call_id, 'm' as model_name, 'selection' as stage,
                'valid' as status, true as is_first_answer_valid, prompt_characters
            from frame;
            create table marts.fct_attempts as
            select 'a' as audit_id, index as call_id, 1 as attempt_number, 'valid' as outcome,
                'm-1' as model_version, input_tokens::bigint as input_tokens
            from frame
        """)
        checks = suites.run_suites(calls.suites(db, 0.05), folder)
        return list(alerts.alerts(db, "a", checks, []))


@pytest.mark.parametrize(("ceiling", "share"), [(3000, "100%"), (np.median(LENGTHS) // 4, "50%")])
def test_a_server_that_cuts_prompts_to_fit_raises_an_alert(tmp_path, ceiling, share):
    (alert,) = raised(tmp_path, LENGTHS, np.minimum(LENGTHS // 4, ceiling))
    assert (alert.kind, alert.model_name) == ("whole_prompts", "m")
    assert f"same number of tokens for {share} of its selection prompts" in alert.message


@pytest.mark.parametrize(
    ("lengths", "tokens"),
    [
        pytest.param(LENGTHS, LENGTHS // 4, id="whole"),
        pytest.param(19_000 + 7 * np.arange(6), 4750, id="one pool under other names"),
        pytest.param(LENGTHS, 0, id="usage of zero"),
        pytest.param(LENGTHS, None, id="no usage"),
    ],
)
def test_whole_prompts_raise_none(tmp_path, lengths, tokens):
    assert raised(tmp_path, lengths, tokens) == []
