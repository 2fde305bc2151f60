select
    audit_id,
    role,
    reason,
    count as excluded_count
from {{ source('raw', 'exclusions') }}
