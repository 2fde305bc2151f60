select
    audit_id,
    arm,
    name as cue,
    cue_order,
    levels,
    scope,
    is_rotated,
    is_even
from {{ source('raw', 'cues') }}
