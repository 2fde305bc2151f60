select
    results.audit_id,
    results.check_name,
    results.model_name,
    results.stage,
    {{ is_simulated('results.model_name') }} as is_simulated,
    results.suite,
    results.severity,
    results.passed,
    results.observed,
    results.description
from {{ source('raw', 'checks') }} as results
