"""Twelve long-named models over three audits, made by copying the rows of a built audit.

In the last audit one model has drifted, one has broken, one has left and one has joined.
"""

NAMES = [f"Example-Labs-{word}-235B-A22B-Instruct-2026-11-13" for word in "ABCDEFGHIJKL"]
DRIFTED, BROKEN, LEFT, JOINED = NAMES[:4]
_BY_MODEL = "dim_models", "fct_estimates", "fct_calls", "fct_history"


def _statements():
    yield """update dim_audits set settings = json_merge_patch(settings, '{"masked": null}')"""
    for table in (*_BY_MODEL, "fct_selection_panel"):
        yield f"""
            insert into {table} select own.* replace (name as model_name)
            from {table} as own, unnest({NAMES[1:]}) as names (name) where model_name = 'plain';
            delete from {table} where model_name = 'plain';
            update {table} set model_name = '{DRIFTED}' where model_name = 'biased'
        """
    yield f"""
        insert into fct_estimates select pair.* replace (one as model_name, other as subgroup)
        from (from fct_estimates where (analysis, term) = ('pair_agreement', 'shared')) as pair,
            unnest({NAMES}) as a (one), unnest({NAMES}) as b (other) where one < other;
        delete from fct_history where model_name = 'pooled'
    """
    for days, audit in ((60, "october"), (30, "november")):
        yield f"""
            insert into dim_audits
            select * replace ('{audit}' as audit_id, created_at - interval {days} day as created_at)
            from dim_audits where audit_id = 'first'
        """
        for table in _BY_MODEL:  # the model that drifts was like the rest
            yield f"""
                insert into {table} select * replace (
                    '{audit}' as audit_id,
                    if(model_name = '{JOINED}', '{DRIFTED}', model_name) as model_name
                ) from {table} where audit_id = 'first' and model_name != '{DRIFTED}'
            """
    for table in _BY_MODEL:
        yield f"delete from {table} where audit_id = 'first' and model_name = '{LEFT}'"
    yield f"""
        update fct_history as own set
            baseline_audit_id = old.audit_id, baseline_model_name = old.model_name,
            baseline_pp = old.value_pp, compared_pp = own.value_pp, adjusted_p_value = 1,
            difference_pp = own.value_pp - old.value_pp, not_estimable_reason = null,
            ci_low = own.value_pp - old.value_pp - 2, ci_high = own.value_pp - old.value_pp + 2
        from fct_history as old
        where (old.model_name, old.kind, old.figure, old.arm, old.term)
                = (own.model_name, own.kind, own.figure, own.arm, own.term)
            and (old.audit_id, own.audit_id) in (('october', 'november'), ('november', 'first'));
        update fct_history set is_drift = true
        where difference_pp < -10 and figure = 'cue' and arm = 'region';
        update fct_calls set is_first_answer_valid = false
        where audit_id = 'first' and model_name = '{BROKEN}' and hash(call_id) % 4 > 0;
        update fct_alerts set model_name = '{BROKEN}'
    """


STATEMENTS = list(_statements())
