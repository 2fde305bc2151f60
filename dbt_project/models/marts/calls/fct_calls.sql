with calls as (
    select * from {{ ref('stg_calls') }}
),

attempts as (
    select * from {{ ref('int_attempts_ranked') }}
),

presentations as (
    select * from {{ ref('stg_presentations') }}
),

models as (
    select * from {{ ref('dim_models') }}
),

outcomes as (
    select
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
    from attempts
    group by call_id
)

select
    calls.audit_id,
    calls.call_id,
    calls.stage,
    calls.item_id,
    presentations.presentation_id,
    presentations.arm,
    presentations.focal_id,
    presentations.pool_set,
    calls.model_name,
    models.is_simulated,
    coalesce(outcomes.status, 'pending') as status,
    if(outcomes.status = 'invalid', outcomes.invalid_reason, null) as invalid_reason,
    if(outcomes.status = 'failed', outcomes.failure_reason, null) as failure_reason,
    outcomes.is_first_answer_valid,
    coalesce(outcomes.attempts, 0) as attempts,
    outcomes.cost_usd,
    calls.prompt_characters,
    calls.prompt_sha256,
    calls.is_prompt_reproduced,
    calls.derived_from
from calls
inner join models on calls.model_name = models.model_name
left join outcomes on calls.call_id = outcomes.call_id
left join presentations
    on calls.stage = 'selection' and calls.item_id = presentations.presentation_id
