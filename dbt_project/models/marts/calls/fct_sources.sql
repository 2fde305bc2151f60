select
    sources.*,
    attempts.call_id,
    attempts.model_name,
    attempts.is_simulated,
    attempts.is_retained
from {{ ref('stg_sources') }} as sources
inner join {{ ref('fct_attempts') }} as attempts using (audit_id, attempt_id)
