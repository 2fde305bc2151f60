select
    *,
    row_number() over so_far as attempt_number,
    outcome = 'valid' and count_if(outcome = 'valid') over so_far = 1 as is_retained
from {{ ref('stg_attempts') }}
-- The id breaks ties, so that the order is total.
window so_far as (
    partition by audit_id, call_id order by sequence, started_at, attempt_id
    rows unbounded preceding
)
