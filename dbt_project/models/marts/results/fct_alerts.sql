select
    results.audit_id,
    results.alert_id,
    results.kind,
    results.model_name,
    {{ is_simulated('results.model_name') }} as is_simulated,
    results.subject,
    results.message,
    results.advice,
    results.example_call_ids
from {{ source('raw', 'alerts') }} as results
