select
    audit_id,
    role,
    reason,
    excluded_count
from {{ ref('stg_exclusions') }}
