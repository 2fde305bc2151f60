with calls as (
    select * from {{ ref('fct_calls') }}
),

attempts as (
    select * from {{ ref('int_attempts_ranked') }}
)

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
    regexp_extract_all(attempts.answer, '\d+')::integer[] as chosen_positions,
    -- A model with no valid answer in an arm would leave nothing matched, so it does not count.
    count(*) over (partition by calls.presentation_id)
    = count(distinct calls.model_name) over (partition by calls.arm, calls.pool_set) as is_matched
from calls
inner join attempts on calls.call_id = attempts.call_id
where attempts.is_retained and calls.stage = 'selection'
