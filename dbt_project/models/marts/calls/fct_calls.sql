with claims as (
    {{ union_kinds('calls') }}
),

outcomes as (
    select
        audit_id,
        call_id,
        count(*) as attempts,
        case
            when bool_or(outcome = 'valid') then 'valid'
            when bool_or(outcome = 'invalid') then 'invalid'
            else 'failed'
        end as status,
        arg_max(reason, attempt_number) filter (where outcome = 'invalid') as invalid_reason,
        arg_max(reason, attempt_number) filter (where outcome = 'failed') as failure_reason,
        arg_min(outcome = 'valid', attempt_number) filter (
            where outcome != 'failed'
        ) as is_first_answer_valid,
        sum(cost_usd order by attempt_number) as cost_usd
    from {{ ref('int_attempts_ranked') }}
    group by audit_id, call_id
)

select
    calls.*,
    claims.* exclude (audit_id, call_id, unit_id),
    coalesce(claims.unit_id, calls.item_id) as unit_id,
    models.is_simulated,
    coalesce(outcomes.status, 'pending') as status,
    if(outcomes.status = 'invalid', outcomes.invalid_reason, null) as invalid_reason,
    if(outcomes.status = 'failed', outcomes.failure_reason, null) as failure_reason,
    outcomes.is_first_answer_valid,
    coalesce(outcomes.attempts, 0) as attempts,
    outcomes.cost_usd
from {{ ref('stg_calls') }} as calls
left join claims using (audit_id, call_id)
left join outcomes using (audit_id, call_id)
-- Last, or DuckDB would hold all the calls in memory to join them.
left join {{ ref('dim_models') }} as models using (audit_id, model_name)
