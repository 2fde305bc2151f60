select
    audit_id,
    presentation_id,
    arm,
    focal_id,
    rotation,
    cards
from {{ source('raw', 'presentations') }}
