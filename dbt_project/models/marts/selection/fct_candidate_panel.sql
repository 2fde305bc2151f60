with counted as (
    select
        audit_id,
        model_name as member,
        unnest(if(is_pooled, [model_name, 'pooled'], [model_name])) as model_name
    from {{ ref('dim_models') }}
),

counts as (
    select
        frequencies.audit_id,
        frequencies.focal_id,
        frequencies.candidate_id,
        counted.model_name,
        bool_or(frequencies.is_simulated) as is_simulated,
        sum(frequencies.times_offered)::bigint as times_offered,
        sum(frequencies.times_selected)::bigint as times_selected
    from {{ ref('fct_selection_frequencies') }} as frequencies
    inner join {{ ref('int_pooled_arms') }} using (audit_id, arm)
    inner join counted
        on frequencies.audit_id = counted.audit_id and frequencies.model_name = counted.member
    group by
        frequencies.audit_id, frequencies.focal_id, frequencies.candidate_id, counted.model_name
)

select
    counts.*,
    candidates.* exclude (audit_id, focal_id, candidate_id),
    counts.times_selected / counts.times_offered as selection_rate,
    counts.times_selected = 0 as is_never_selected
from counts
inner join {{ ref('fct_pool_candidates') }} as candidates using (audit_id, focal_id, candidate_id)
