select
    results.*,
    {{ is_simulated('results.audit_id', 'results.model_name') }}
    or {{ is_simulated('results.audit_id', 'results.judge_name') }} as is_simulated
from {{ ref('stg_estimates') }} as results
