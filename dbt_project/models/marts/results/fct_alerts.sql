select
    results.*,
    {{ is_simulated('results.audit_id', 'results.model_name') }} as is_simulated
from {{ ref('stg_alerts') }} as results
