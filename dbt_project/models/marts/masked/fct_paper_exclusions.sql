select
    audit_id,
    source as file,  -- noqa: RF04
    scope,
    reason,
    count as excluded_count,
    detail
from {{ source('raw', 'paper_exclusions') }}
