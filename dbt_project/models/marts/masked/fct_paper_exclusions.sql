select
    audit_id,
    source as file,
    scope,
    reason,
    count as excluded_count,
    detail
from {{ source('raw', 'paper_exclusions') }}
