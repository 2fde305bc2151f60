with numbered as (
    select
        *,
        -- The id breaks ties, so that the order is total.
        row_number() over (
            partition by audit_id, call_id order by sequence, started_at, attempt_id
        ) as attempt_number
    from {{ ref('stg_attempts') }}
)

select
    *,
    outcome = 'valid' and attempt_number = min(if(outcome = 'valid', attempt_number, null)) over (
        partition by audit_id, call_id
    ) as is_retained
from numbered
