select
    audit_id,
    presentation_id,
    arm,
    focal_id,
    pool_set,
    rotation,
    cards
from {{ source('raw', 'presentations') }}
