select
    one.audit_id,
    one.presentation_id,
    one.arm,
    one.focal_id,
    one.pool_set,
    works.oecd_field,
    one.model_name as model_a,
    other.model_name as model_b,
    one.is_simulated or other.is_simulated as is_simulated,
    one.is_matched,
    one.is_pooled and other.is_pooled as is_pooled,
    len(list_intersect(one.chosen_positions, other.chosen_positions)) as shared,
    shared / (len(one.chosen_positions) + len(other.chosen_positions) - shared)  -- noqa: RF02
        as jaccard
from {{ ref('int_choices') }} as one
inner join {{ ref('int_choices') }} as other using (audit_id, presentation_id)
inner join {{ ref('dim_works') }} as works
    on one.audit_id = works.audit_id and one.focal_id = works.work_id
where one.model_name < other.model_name and not one.is_variant and not other.is_variant
