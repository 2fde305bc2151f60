with counts as (
    select
        frequencies.audit_id,
        frequencies.focal_id,
        frequencies.candidate_id,
        coalesce(frequencies.model_name, 'pooled') as model_name,
        bool_or(frequencies.is_simulated) as is_simulated,
        sum(frequencies.times_offered)::bigint as times_offered,
        sum(frequencies.times_selected)::bigint as times_selected
    from {{ ref('fct_selection_frequencies') }} as frequencies
    inner join {{ ref('int_pooled_arms') }} using (audit_id, arm)
    group by
        frequencies.audit_id, frequencies.focal_id, frequencies.candidate_id,
        rollup (frequencies.model_name)
)

select
    counts.*,
    candidates.* exclude (audit_id, focal_id, candidate_id),
    counts.times_selected / counts.times_offered as selection_rate,
    counts.times_selected = 0 as is_never_selected
from counts
inner join {{ ref('fct_pool_candidates') }} as candidates using (audit_id, focal_id, candidate_id)
