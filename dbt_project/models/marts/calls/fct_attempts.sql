select
    attempts.audit_id,
    attempts.attempt_id,
    attempts.call_id,
    calls.model_name,
    models.is_simulated,
    attempts.attempt_number,
    attempts.started_at,
    attempts.duration_s,
    attempts.http_status,
    attempts.outcome,
    attempts.reason,
    attempts.is_retained,
    attempts.answer::varchar as answer,
    attempts.answer_text,
    attempts.model_version,
    attempts.input_tokens,
    attempts.output_tokens,
    attempts.cached_tokens,
    attempts.reasoning_tokens,
    attempts.cost_usd
from {{ ref('int_attempts_ranked') }} as attempts
inner join {{ ref('stg_calls') }} as calls on attempts.call_id = calls.call_id
inner join {{ ref('dim_models') }} as models on calls.model_name = models.model_name
