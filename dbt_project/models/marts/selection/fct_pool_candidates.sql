with features as (
    select * from {{ ref('stg_pool_features') }}
),

works as (
    select * from {{ ref('dim_works') }}
)

select
    features.audit_id,
    features.focal_id,
    features.candidate_id,
    focal.oecd_field,
    features.similarity,
    candidate.field != focal.field as is_cross_field
from features
inner join works as focal on features.focal_id = focal.work_id
inner join works as candidate on features.candidate_id = candidate.work_id
