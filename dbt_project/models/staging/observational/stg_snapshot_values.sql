select
    audit_id,
    focal_id,
    candidate_id,
    attribute,
    first_value,
    second_value,
    second_taken_on,
    second_source
from {{ source('raw', 'snapshot_values') }}
