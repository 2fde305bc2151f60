select
    audit_id,
    arm,
    cue,
    unnest(levels) as level,
    scope,
    cue_order,
    (generate_subscripts(levels, 1) - 1)::integer as level_order,
    is_rotated,
    is_even
from {{ ref('stg_cues') }}
