select
    audit_id,
    arm,
    model_name,
    is_simulated,
    focal_id,
    pool_set,
    candidate_id,
    count(*) as times_offered,
    count_if(is_selected)::bigint as times_selected,
    count_if(is_selected) / count(*) as selection_rate
from {{ ref('fct_selection_panel') }}
group by audit_id, arm, model_name, is_simulated, focal_id, pool_set, candidate_id
