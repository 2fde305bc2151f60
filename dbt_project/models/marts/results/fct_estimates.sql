with answering as (
    select distinct
        estimates.audit_id,
        estimates.pool_set,
        estimates.arm,
        estimates.model_name
    from {{ ref('stg_estimates') }} as estimates
    inner join {{ ref('dim_models') }} as models using (audit_id, model_name)
    -- A model whose every answer was invalid has estimates of that alone.
    where
        models.is_pooled
        and estimates.estimate is not null
        and estimates.specification = 'main'
        and not starts_with(estimates.analysis, 'invalid_')
),

pools as (
    select
        audit_id,
        pool_set,
        arm,
        string_agg(model_name, ', ' order by model_name) as model_names
    from answering
    group by audit_id, pool_set, arm
)

select
    results.*,
    {{ is_simulated('results.audit_id', 'results.model_name') }}
    or {{ is_simulated('results.audit_id', 'results.judge_name') }} as is_simulated,
    if(results.model_name = 'pooled', pools.model_names, null) as pooled_models
from {{ ref('stg_estimates') }} as results
left join pools using (audit_id, pool_set, arm)
