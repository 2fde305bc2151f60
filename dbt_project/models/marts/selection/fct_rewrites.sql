select
    rewrites.*,
    {{ is_simulated('rewrites.audit_id', 'attempts.model_name') }} as is_simulated,
    count(rewrites.exclusion_reason) over (partition by rewrites.audit_id, rewrites.focal_id)
    = 0 as is_shown
from {{ ref('stg_rewrites') }} as rewrites
left join {{ ref('fct_attempts') }} as attempts using (audit_id, attempt_id)
