select
    audit_id,
    presentation_id,
    arm,
    focal_id,
    pool_set,
    candidate_id,
    unnest(map_keys(cues)) as cue,
    unnest(map_values(cues)) as level
from {{ ref('int_cards') }}
