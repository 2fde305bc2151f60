select
    audit_id,
    call_id
from {{ ref('stg_calls') }}
where stage = 'search'
