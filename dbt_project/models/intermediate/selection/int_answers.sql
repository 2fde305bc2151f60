select
    calls.audit_id,
    calls.call_id,
    calls.presentation_id,
    calls.arm,
    calls.focal_id,
    calls.pool_set,
    calls.model_name,
    calls.is_simulated,
    -- R07 is the seventh candidate shown.
    regexp_extract_all(attempts.answer, '\d+')::integer[] as chosen_positions
from {{ ref('fct_calls') }} as calls
inner join {{ ref('int_attempts_ranked') }} as attempts using (audit_id, call_id)
where attempts.is_retained and calls.stage = 'selection'
