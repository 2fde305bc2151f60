select
    attempts.* exclude (attempts.sequence, attempts.answer),
    attempts.answer::varchar as answer,
    calls.model_name,
    calls.is_simulated
from {{ ref('int_attempts_ranked') }} as attempts
inner join {{ ref('fct_calls') }} as calls using (audit_id, call_id)
