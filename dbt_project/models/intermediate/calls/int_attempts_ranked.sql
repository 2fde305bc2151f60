-- It passes on whatever columns staging gives.
-- noqa: disable=AM04
with attempts as (
    select * from {{ ref('stg_attempts') }}
),

numbered as (
    select
        *,
        -- The id breaks ties, so that the order is total.
        row_number() over (
            partition by call_id order by sequence, started_at, attempt_id
        ) as attempt_number
    from attempts
),

earliest_valid as (
    select
        call_id,
        min(attempt_number) as attempt_number
    from numbered
    where outcome = 'valid'
    group by call_id
)

select
    numbered.*,
    earliest_valid.call_id is not null as is_retained
from numbered
left join earliest_valid
    on
        numbered.call_id = earliest_valid.call_id
        and numbered.attempt_number = earliest_valid.attempt_number
