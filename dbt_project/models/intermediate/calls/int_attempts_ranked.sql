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

ranked as (
    select
        *,
        coalesce(
            attempt_number
            = min(attempt_number) filter (where outcome = 'valid') over (partition by call_id),
            false
        ) as is_retained
    from numbered
)

select * from ranked
