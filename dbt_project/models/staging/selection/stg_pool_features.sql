select
    audit_id,
    focal_id,
    candidate_id,
    similarity
from {{ source('raw', 'pool_features') }}
