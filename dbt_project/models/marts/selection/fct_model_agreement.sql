with choices as (
    select * from {{ ref('int_choices') }}
),

works as (
    select * from {{ ref('dim_works') }}
),

pairs as (
    select
        one.audit_id,
        one.presentation_id,
        one.arm,
        one.focal_id,
        one.pool_set,
        one.model_name as model_a,
        other.model_name as model_b,
        one.is_matched,
        one.is_simulated or other.is_simulated as is_simulated,
        len(list_intersect(one.chosen_positions, other.chosen_positions)) as shared,
        len(one.chosen_positions) + len(other.chosen_positions) as chosen
    from choices as one
    inner join choices as other
        on one.presentation_id = other.presentation_id and one.model_name < other.model_name
)

select
    pairs.audit_id,
    pairs.presentation_id,
    pairs.arm,
    pairs.focal_id,
    pairs.pool_set,
    works.oecd_field,
    pairs.model_a,
    pairs.model_b,
    pairs.is_simulated,
    pairs.is_matched,
    pairs.shared,
    pairs.shared / (pairs.chosen - pairs.shared) as jaccard
from pairs
inner join works on pairs.focal_id = works.work_id
